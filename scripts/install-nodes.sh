#!/usr/bin/env bash
# Installs the newer versions of Node that the runtime tests run the package on, from conda-forge.
set -euo pipefail
root="${TALLYKV_SERVERS:-$(dirname "$0")/../.servers}"
mkdir -p "$root"
root="$(cd "$root" && pwd)"
for major in 22 24; do
  [ -x "$root/node$major/bin/node" ] || micromamba create -y -q -p "$root/node$major" -c conda-forge "nodejs=$major"
done
