#!/usr/bin/env bash
# Runs Python for Windows under Wine, with these arguments. The first run sets it up, in build/wine
# or the folder that WINE_FOLDER names. It needs micromamba, and Debian's apt-get if Wine is absent.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
folder=${WINE_FOLDER:-$root/build/wine}
packages=$folder/python/Lib/site-packages
compiler=x86_64-w64-mingw32-gcc
# Microsoft's C runtime comes with Python, and is taken before Wine's. A crash opens no debugger.
export WINEPREFIX=$folder/prefix WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;winedbg.exe=d"

if [[ ! -e $folder/python/bcryptprimitives.dll ]]; then
  if ! type wine "$compiler" &> /dev/null; then
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends wine wine64 gcc-mingw-w64-x86-64-win32
  fi
  python3 -m venv "$folder/uv"
  "$folder/uv/bin/pip" install --quiet uv
  # From 3.12 on, the platform module asks WMI, which crashes Wine 8.
  micromamba create --quiet --yes --prefix "$folder/python" --platform win-64 \
    --channel conda-forge python=3.11
  wine winecfg -v win10
  # Rust takes its random numbers from a library that Wine 8 lacks.
  "$compiler" -shared -o "$folder/python/bcryptprimitives.dll" -x c - -lbcrypt << 'END'
#include <windows.h>
#include <bcrypt.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T size) {
    return !BCryptGenRandom(NULL, bytes, size, BCRYPT_USE_SYSTEM_PREFERRED_RNG);
}
END
fi

wanted=("$root/pyproject.toml" "$root/requirements-dev.txt")
if ! cat "${wanted[@]}" | cmp --silent - "$folder/installed"; then
  "$folder/uv/bin/uv" pip install --quiet --compile-bytecode --python-platform windows \
    --python-version 3.11 --target "$packages" "${wanted[@]/#/--requirement=}"
  cat "${wanted[@]}" > "$folder/installed"
fi

# Z: is the root of the host. Python cannot start on some of the host's streams, but can on pipes.
: | PYTHONPATH="Z:$root/src" wine "$folder/python/python.exe" "$@" 2>&1 | cat
