#!/usr/bin/env bash
# Installs from Debian each PROGRAM, or PROGRAM=PACKAGE, that is missing. That takes root.
set -euo pipefail

# Debian keeps servers out of a user's PATH.
for folder in /usr/sbin /usr/lib/postgresql/*/bin; do PATH+=:$folder; done

missing=()
for each in "$@"; do
  command -v "${each%=*}" > /dev/null || missing+=("${each#*=}")
done
((${#missing[@]})) || exit 0

if ((EUID)) || ! command -v apt-get > /dev/null; then
  echo "Install these packages first: ${missing[*]}" >&2
  exit 1
fi
apt-get update -qq
apt-get install -y -qq "${missing[@]}" > /dev/null
