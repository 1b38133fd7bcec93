# What the scripts here share. Sourcing it enters the checkout and a new, empty environment.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

unset PYTHONPATH ENCOGPY_BACKEND
export ENCOGPY_DATA=${ENCOGPY_DATA:-$root/../shared/data} ENCOGPY_REQUIRE_COMPILED=1
python3 -m venv "$work/venv"
source "$work/venv/bin/activate"
python -m pip install -q --upgrade pip uv

# kernel_tests PYTHON [ARGUMENT...] tests the compiled kernels, or passes the arguments to pytest.
kernel_tests() {
  local python=$1
  shift
  "$python" -m pytest -q -p no:cacheprovider -k "${ONLY:-not ([numpy or -numpy)}" \
    "${@:-@.ci/kernel-tests.txt}"
}

# Installs those that are missing. On other systems, install their likes yourself.
debian_packages() {
  command -v apt-get >/dev/null || return 0
  if ! dpkg-query -W -f '${Status}\n' "$@" 2>&1 | awk '!/ok installed/ {exit 1}'; then
    apt-get update -qq
    apt-get install -qq -y --no-install-recommends "$@" >/dev/null
  fi
}

# build_wheel FOLDER [OPTION...] builds the checkout.
build_wheel() {
  python -m pip wheel -q --no-deps --wheel-dir "$@" "$root"
}

step() {
  printf '\n== %s (at %d s)\n' "$*" "$SECONDS"
}
