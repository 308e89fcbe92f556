#!/usr/bin/env bash
# Makes stand-ins for the two base images in DIR, for machines that reach no image registry: a
# minimal Debian with conda-forge's Node or Python, and this machine's certificates.
set -euo pipefail

dir=${1:?usage: base-images.sh DIR}
certificates=/etc/ssl/certs/ca-certificates.crt
buildah() { command buildah --root "$dir/storage" --storage-driver vfs "$@"; }

debootstrap --variant=minbase bookworm "$dir/debian" >/dev/null
rm -rf "$dir/debian/var/cache/apt" "$dir/debian/var/lib/apt/lists" "$dir/debian/usr/share/"{doc,locale}
install -D -m 644 "$certificates" "$dir/debian$certificates"

make_image() {
  local container prefix=$dir/${1%%:*}
  micromamba create --quiet --yes --prefix "$prefix" --relocate-prefix /usr/local --always-copy \
    --channel conda-forge "${@:2}"
  container=$(buildah from scratch)
  buildah add --quiet "$container" "$dir/debian" /
  buildah add --quiet "$container" "$prefix" /usr/local
  buildah config --env PATH=/usr/local/bin:/usr/bin:/bin \
    --env "NODE_EXTRA_CA_CERTS=$certificates" --env "PIP_CERT=$certificates" "$container"
  buildah commit --quiet --rm "$container" "docker.io/library/$1" >/dev/null
}
make_image node:24-slim nodejs=24
make_image python:3.13-slim python=3.13 pip
