#!/usr/bin/env bash
# Installs this repository's packages, and into DIR the named parts of what .ci/run needs.
set -euo pipefail

tools=${1:?usage: install.sh DIR [PART...]}
parts=" ${*:2} "
conda() { micromamba create --quiet --yes --prefix "$tools/$1" --channel conda-forge "${@:2}"; }
uv() { "$tools/python/bin/uv" pip install --quiet --system-certs "$@"; }

declare -A debian=(
  [servers]="postgresql nginx-light iproute2 procps openssl chromium python3"
  [windows]="wine wine64"
  [images]="buildah debootstrap"
)

from_debian() {
  local packages=() part
  if [[ $parts = *" keycloak "* ]] && ! command -v mvn >/dev/null; then packages+=(maven); fi
  for part in $parts; do read -ra more <<<"${debian[$part]:-}" && packages+=("${more[@]}"); done
  if [ ${#packages[@]} -gt 0 ] && ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
  fi
}

from_conda() {
  if [[ $parts = *" nodes "* ]]; then conda node22 nodejs=22; conda node24 nodejs=24; fi
  if [[ $parts = *" shipping "* ]]; then conda shipping docker-compose actionlint; fi
  if [[ $parts = *" openapi "* ]]; then bash .ci/openapi-tools.sh "$tools/openapi"; fi
  # Node 24 crashes under Debian's Wine.
  if [[ $parts = *" windows "* ]]; then conda windows/programs --platform win-64 nodejs=22 python=3.12; fi
}

from_pypi() {
  [[ $parts = *" python "* ]] || return 0
  python3 -m venv "$tools/python"
  "$tools/python/bin/pip" install --quiet 'uv>=0.14,<0.15'
  uv --compile-bytecode --python "$tools/python" -r .ci/requirements.txt
}

# They mostly wait for downloads, so they run side by side.
installers=()
for installer in from_debian from_conda from_pypi; do
  "$installer" &
  installers+=($!)
done
npm ci --no-audit --no-fund
for pid in "${installers[@]}"; do wait "$pid"; done
