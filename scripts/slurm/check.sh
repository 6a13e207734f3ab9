#!/usr/bin/env bash
# Checks that a sweep through submit.sh gives the tables of a plain one, also after
# a shard was missing:  local-cluster.sh check.sh SCORIA
set -euo pipefail
SCORIA=$(realpath "${1:?usage: $0 SCORIA}")
export SCORIA
here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$here"/../../examples/{nodes,jobs}.csv "$scratch"
cd "$scratch"
sweep=(sweep --fleet nodes.csv --trace jobs.csv --vary binpack.weight=0..3 --vary 'load=1,2' --seeds 3)

submit() {
  "$here/submit.sh" 3 "on slurm" "${sweep[@]}"
  for _ in $(seq 300); do
    queued=$(squeue --noheader --me --name=scoria-shard,scoria-merge)
    [ -n "$queued" ] || return 0
    sleep 1
  done
  echo "the jobs did not end" >&2
  exit 1
}

ONLY=1,3 submit
grep 'missing shards: 2/3' "on slurm.parts/merge.log"
ONLY=2 submit
"$SCORIA" "${sweep[@]}" --out plain >/dev/null
for table in plain/*.arrow; do
  cmp "$table" "on slurm/${table#plain/}"
  echo "${table#plain/} is the same"
done
test -s "on slurm/report.html"
