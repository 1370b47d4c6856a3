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

ensure_chromium() {
  for name in chromium chromium-browser google-chrome; do
    command -v $name >/dev/null && return
  done
  if [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null
  else
    .venv/bin/playwright install chromium
  fi
}

[ -x .venv/bin/pip ] || create_environment
once .venv/package.stamp "pyproject.toml setup.py $(find mindinsight -name '*.c' | sort)" \
  install_python_packages --editable '.[mindspore,convert,tune,gpu]'
[ "$1" = demo ] && exit

once .venv/tools.stamp build/requirements.txt \
  install_python_packages --requirement build/requirements.txt 'numpy<2'
ensure_node
once ui/node_modules/lock.stamp ui/package-lock.json \
  npm --prefix ui ci --no-audit --no-fund --loglevel error
ensure_chromium
[ "$1" = test ] && exit

once .venv/peers.stamp build/requirements-acceptance.txt \
  install_python_packages --requirement build/requirements-acceptance.txt 'numpy<2'
