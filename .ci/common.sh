# Shared by run and full. Everything that they install for the checkout goes into .venv.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export NODE_PATH="$PWD/.venv/node_modules"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

step() {
    printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
}

debian_packages() {
    dpkg --status "$@" >/dev/null 2>&1 && return
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "$@" >/dev/null
}

node_packages() {
    command -v npm >/dev/null || debian_packages npm
    npm install --prefix .venv --silent --no-audit --no-fund "$@"
}
