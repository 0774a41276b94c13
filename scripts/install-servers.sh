#!/usr/bin/env bash
# Installs the real servers that the interop tests and benchmarks run, from conda-forge.
set -euo pipefail
root="${TALLYKV_SERVERS:-$(dirname "$0")/../.servers}"
mkdir -p "$root"
root="$(cd "$root" && pwd)"
[ -x "$root/redis/bin/redis-server" ] || micromamba create -y -q -p "$root/redis" -c conda-forge redis-server=8.8
[ -x "$root/valkey/bin/valkey-server" ] || micromamba create -y -q -p "$root/valkey" -c conda-forge valkey-server=9.1
