#!/usr/bin/env bash
# Usage: build/setup.sh demo|test|acceptance. Installs what that needs, and does nothing if it is there.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p .work

# once STAMP "FILES" COMMAND...: runs the command unless the files are as they were last time.
once() {
  local stamp=$1 state
  state=$(cat $2 | cksum)
  shift 2
  [ "$(cat "$stamp" 2>/dev/null)" = "$state" ] && return
  "$@"
  echo "$state" >"$stamp"
}

create_environment() {
  local supported='import sys; sys.exit(not (3, 9) <= sys.version_info[:2] <= (3, 12))'
  for python in ${PYTHON:-python3 python3.12 python3.11 python3.10 python3.9}; do
    if "$python" -c "$supported" 2>/dev/null; then
      "$python" -m venv --clear .venv
      return
    fi
  done
  echo "MindSpore needs Python 3.9 to 3.12. Install one, or name it: make PYTHON=/path/to/python" >&2
  exit 1
}

install_python_packages() {
  echo "Installing into .venv: $*"
  .venv/bin/python -m pip install --quiet "$@"
}

ensure_node() {
  local recent='const [a, b] = process.versions.node.split(".").map(Number); process.exit(a * 100 + b < 2019 ? 1 : 0)'
  node -e "$recent" 2>/dev/null && return
  install_python_packages nodeenv
  .venv/bin/nodeenv --force --node=lts .work/node
}

install_from_debian() {
  [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release && apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

has_chromium() {
  for name in chromium chromium-browser google-chrome; do
    command -v $name >/dev/null && return
  done
}

# For the tests of shaders: a driver, Khronos' tools and a display. Debian's driver traces no rays.
ensure_vulkan() {
  [ "$(uname)" = Linux ] || return 0
  command -v xvfb-run >/dev/null || install_from_debian xvfb xauth || true
  if command -v micromamba >/dev/null; then
    [ -x .work/vulkan/bin/vkcube ] || micromamba create -qy -p "$PWD/.work/vulkan" -c conda-forge \
      mesa-lavapipe libvulkan-loader libvulkan-headers glslang spirv-tools \
      vulkan-validation-layers vulkan-tools
  elif ! command -v glslangValidator >/dev/null; then
    install_from_debian mesa-vulkan-drivers libvulkan-dev glslang-tools spirv-tools \
      vulkan-validationlayers vulkan-tools || echo "Vulkan's tools are missing: their tests will skip." >&2
  fi
}

install_programs() {
  has_chromium || install_from_debian chromium || true # Playwright has one too.
  ensure_vulkan
}

[ -x .venv/bin/pip ] || create_environment
if [ "$1" != demo ]; then
  install_programs & # pip keeps only one core busy.
  programs=$!
fi
once .venv/package.stamp "pyproject.toml setup.py $(find mindinsight -name '*.c' | sort)" \
  install_python_packages --editable '.[mindspore,convert,tune,gpu]'
[ "$1" = demo ] && exit

once .venv/tools.stamp build/requirements.txt \
  install_python_packages --requirement build/requirements.txt 'numpy<2'
ensure_node
once ui/node_modules/lock.stamp ui/package-lock.json \
  npm --prefix ui ci --no-audit --no-fund --loglevel error
wait $programs
has_chromium || .venv/bin/playwright install chromium
[ "$1" = test ] && exit

once .venv/peers.stamp build/requirements-acceptance.txt \
  install_python_packages --requirement build/requirements-acceptance.txt 'numpy<2'
