#!/usr/bin/env bash
# Installs the current commit outside the checkout, both ways that the README
# gives, and uses each copy as a newcomer would. It runs on Linux.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "$0: line $LINENO failed" >&2' ERR
set -o errtrace

# try BIN uses the scoria in the folder BIN from an empty folder, with no Go at hand.
try() (
  cd "$(mktemp -d -p "$scratch")"
  PATH=$1:/usr/bin:/bin
  scoria version | grep "^scoria v[0-9]"
  scoria demo >/dev/null
  test -s scoria-demo/report.html
  for shell in bash zsh fish powershell; do
    scoria completion "$shell" | grep __complete >/dev/null
  done
  scoria completion bash | bash -n
  # This is the call that each of those scripts makes.
  scoria __complete comp 2>/dev/null | grep ^compare >/dev/null
  scoria __complete run --config "" 2>/dev/null | grep ^gpu-pack >/dev/null
  scoria __complete show scoria-demo "" 2>/dev/null | grep ^comparison >/dev/null
)

git -c advice.detachedHead=false clone --quiet "file://$checkout" "$scratch/clone"
# Go stamps the version by default, but GOFLAGS may have turned that off.
GOBIN=$scratch/installed go install -C "$scratch/clone" -buildvcs=true ./cmd/scoria
rm -rf "$scratch/clone"
try "$scratch/installed"

"${PYTHON:-python3}" "$checkout/scripts/release.py" --out "$scratch/dist" "linux/$(go env GOHOSTARCH)"
cd "$scratch/dist"
sha256sum --check SHA256SUMS
tar -xzf scoria_*.tar.gz
try "$PWD"/scoria_*/

# The archive's Python package installs, and drives the archive's program.
cd scoria_*/
"${PYTHON:-python3}" -m pip install --quiet --no-index --no-deps --no-build-isolation --root-user-action ignore --target "$scratch/site" ./python
test -f "$scratch/site/scoria/py.typed"
PYTHONPATH=$scratch/site "${PYTHON:-python3}" -c '
import scoria
policy = lambda cluster: cluster.run_in_order(cluster.jobs)
assert scoria.run(policy, program="./scoria", fleet="examples/nodes.csv", trace="examples/jobs.csv").metrics["jobs.completed"] == 4'
