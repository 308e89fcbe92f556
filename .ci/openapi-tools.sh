#!/usr/bin/env bash
# Installs what test/matrix/openapi-*.test.ts need into DIR, which they find through
# OPENAPI_TOOLS: Gitea, Prism and GitHub's OpenAPI document. Needs npm and micromamba.
set -euo pipefail

dir=${1:?usage: openapi-tools.sh DIR}
mkdir -p "$dir"
npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --loglevel=error \
  @octokit/openapi@24 @stoplight/prism-cli@5.14.2
micromamba create --quiet --yes --prefix "$dir/gitea" --channel conda-forge gitea=1.25.5
