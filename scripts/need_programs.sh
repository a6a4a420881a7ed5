#!/usr/bin/env bash
# Installs from Debian each PROGRAM, or PROGRAM=PACKAGE, that is missing. That takes root.
set -euo pipefail

missing=()
for each in "$@"; do
  PATH=$PATH:/usr/sbin command -v "${each%=*}" > /dev/null || missing+=("${each#*=}")
done
((${#missing[@]})) || exit 0

if ((EUID)) || ! command -v apt-get > /dev/null; then
  echo "Install these packages first: ${missing[*]}" >&2
  exit 1
fi
apt-get update -qq
apt-get install -y -qq "${missing[@]}" > /dev/null
