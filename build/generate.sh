#!/usr/bin/env bash
# Rebuilds the files that are generated and committed. With --check, fails if that changed any.
set -euo pipefail
cd "$(dirname "$0")/.."

generated=(
  docs/reference.md
  mindinsight/formats/proto/descriptors.bin
  mindinsight/doctor/static
  mindinsight/server/static
  third_party/NOTICES.txt
  ui/src/api/schema.d.ts
)
fingerprints() { find "${generated[@]}" -type f -exec cksum {} + | sort -k 3; }

before=$(fingerprints 2>/dev/null || true)
.venv/bin/python build/descriptors.py
.venv/bin/python build/openapi.py >.work/openapi.json
.venv/bin/python -m tests.support.surface
npm --prefix ui run --silent types >/dev/null
for bundle in build build:report; do
  npm --prefix ui run --silent $bundle -- --logLevel warn
done

if [ "${1:-}" = --check ] && ! diff <(echo "$before") <(fingerprints); then
  echo "Generated files were out of date. They are rebuilt now: commit them." >&2
  exit 1
fi
