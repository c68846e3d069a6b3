#!/usr/bin/env bash
# Installs rtk into clean environments outside the checkout, with each Python given, and runs it there.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

check() {
  local python=$1 environment
  shift
  environment=$(mktemp -d -p "$scratch")
  uv venv --quiet --python "$python" "$environment"
  uv pip install --quiet --python "$environment" "$@"
  (
    export PATH="$environment/bin:$PATH" PYTHONWARNINGS=error
    rtk segment "$root/examples/news.jsonl" | rtk tolerance | rtk weight | rtk detect |
      rtk evaluate --require 'bcubed_f1>0.9' >/dev/null
    rtk import "$root/examples/news.csv" | rtk detect | rtk report --html page.html >/dev/null
    rtk classify --folds 3 "$root/examples/train.jsonl" | rtk evaluate --require 'accuracy>0.7' >/dev/null
    rtk regions --delta 0.2 "$root/examples/fruit.jsonl" >/dev/null
    test -f "$environment/share/man/man1/rtk-detect.1"
    echo "works: $(python --version), $*"
  )
}

uv build --quiet --wheel --out-dir . "$root"
for python in "$@"; do
  check "$python" ./*.whl
  check "$python" "git+file://$root"
done
check "$1" --resolution lowest-direct "$root"
