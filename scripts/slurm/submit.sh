#!/usr/bin/env bash
# Submits a compare or a sweep as a Slurm job array, and a job that merges it.
# docs/studies.md describes the variables SCORIA, CPUS and ONLY.
set -euo pipefail

if [[ $# -lt 3 || ! $1 =~ ^[1-9][0-9]*$ || ! $3 =~ ^(compare|sweep)$ ]]; then
  echo "usage: $0 SHARDS OUT {compare|sweep} FLAG..." >&2
  exit 2
fi
shards=$1 out=${2%/} parts=${2%/}.parts
shift 2
if [ -e "$out" ]; then
  echo "$out exists: remove it, or choose another name" >&2
  exit 1
fi
if ! scoria=$(command -v "${SCORIA:-scoria}"); then
  echo "cannot find ${SCORIA:-scoria}: put it on PATH, or set SCORIA" >&2
  exit 1
fi
here=$(dirname "$0")
mkdir -p "$parts"
logs=${parts//%/%%} # sbatch expands % in a log's name

array=$(sbatch --parsable --array="${ONLY:-1-$shards}" --cpus-per-task="${CPUS:-1}" --output="$logs/%a.log" \
  "$here/shard.sbatch" "$scoria" "$shards" "$parts" "$@")
array=${array%%;*}
# After any ending, so that a shard that failed is named and the merge does not wait for ever.
merge=$(sbatch --parsable --dependency="afterany:$array" --output="$logs/merge.log" \
  "$here/merge.sbatch" "$scoria" "$shards" "$parts" "$out" "$@")
echo "Submitted the array $array and the merge ${merge%%;*}. The finding will be in $parts/merge.log, and the results in $out."
