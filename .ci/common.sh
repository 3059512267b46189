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

# Builds the package into the folder $1 with the compiler $2 and the flags that follow.
build() {
    CC="$2" CFLAGS="${*:3}" python setup.py --quiet \
        build --build-base "$scratch/build-$1" --build-lib "$scratch/$1"
}

build_sanitized() {
    build sanitized gcc -g1 -DNT_ASSERTS \
        -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
    cp -r conftest.py mkdocs* pyproject.toml setup.py LICENSE README.md \
        benchmarks csrc docs examples notebooks tests "$scratch/sanitized"
    ln -s "$PWD/../shared" "$scratch/shared"
}

# Runs pytest under ASan and UBSan, with the core's asserts.
sanitized_pytest() (
    [ -d "$scratch/sanitized" ] || build_sanitized
    cd "$scratch/sanitized"
    # Python is not instrumented, so ASan must load first, and before it the C++ runtime that it hooks.
    LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so.6)" \
        ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 PYTHONMALLOC=malloc \
        PYTHONPATH="$PWD" pytest -n 2 --capture=sys "$@"
)
