#!/usr/bin/env bash
#SBATCH --job-name=scoria-merge
# The last step of submit.sh. It joins the shards, or names those that are missing.
# Given the study's command, the merge takes no shard that an earlier study left.
set -euo pipefail
scoria=$1 shards=$2 parts=$3 out=$4
shift 4
shopt -s nullglob
finished=("$parts"/*-of-"$shards")
if [ ${#finished[@]} -eq 0 ]; then
  echo "no shard finished: see their logs in $parts" >&2
  exit 1
fi
"$scoria" merge "${finished[@]}" --out "$out" -- "$@"
"$scoria" report "$out"
