#!/usr/bin/env bash
# Runs Node's test runner for Windows under Wine, with these arguments. DIR holds Windows builds of
# Node and Python in programs/.
set -euo pipefail

dir=${1:?usage: windows.sh DIR ARGUMENT...}
export WINEPREFIX=$dir/prefix WINEDEBUG=-all
on_windows() { printf 'Z:%s' "${1//\//\\}"; }

if [ ! -d "$WINEPREFIX" ]; then
  winecfg -v win10 2>/dev/null
  # Wine has no junctions, so projects find their packages above their folders.
  mkdir "$dir/scratch"
  ln -s "$(realpath node_modules)" "$dir/scratch/node_modules"
  wine reg add 'HKCU\Environment' /v TEMP /d "$(on_windows "$dir/scratch")" /f >/dev/null
fi
trap 'wineserver --kill || true' EXIT

WINEPATH="$(on_windows "$dir/programs");$(on_windows "$dir/programs/Library/bin")"
export WINEPATH
# A Windows program cannot use the pipes of Linux, so its streams are files.
status=0
: >"$dir/input"
wine "$dir/programs/node.exe" --test --test-reporter=spec "${@:2}" <"$dir/input" >"$dir/output" 2>&1 || status=$?
cat "$dir/output"
exit "$status"
