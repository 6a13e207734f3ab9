#!/usr/bin/env bash
#SBATCH --job-name=scoria-shard
#SBATCH --requeue
# One task of submit.sh's array. If it is requeued, it resumes where it stopped.
set -euo pipefail
scoria=$1 shards=$2 parts=$3
shift 3
exec "$scoria" "$@" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
  --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$parts/$SLURM_ARRAY_TASK_ID-of-$shards" --force
