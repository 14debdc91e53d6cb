#!/usr/bin/env bash
# One shard of a run for each task of a Slurm job array. docs/servers.md has the whole recipe.
#
#   sbatch --array=1-8 slurm-array.sh 8 parts power --test t,sign --n 20 --draws 1e9 --seed 7
#   buffon merge parts/part-*.json
#
# The number of shards is an argument, so that --array=3,7 reruns two shards of the same eight.
#SBATCH --job-name=buffon
#SBATCH --ntasks=1
set -euo pipefail

if [ $# -lt 3 ] || [ -z "${SLURM_ARRAY_TASK_ID:-}" ]; then
    echo "usage: sbatch --array=1-SHARDS slurm-array.sh SHARDS FOLDER TOPIC [SETTINGS] --seed N" >&2
    exit 2
fi
shards=$1 folder=$2 topic=$3
shift 3

# The part gets its name only once it is whole, so a task that is killed or requeued harms nothing.
mkdir -p "$folder"
draft=$folder/.part-$SLURM_ARRAY_TASK_ID.$SLURM_JOB_ID
trap 'rm -f "$draft"' EXIT
# Slurm sets this only if the job asked for cores. Without it, a task has one.
export SLURM_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1}
"${BUFFON:-buffon}" run "$topic" --shard "$SLURM_ARRAY_TASK_ID/$shards" "$@" >"$draft"
mv "$draft" "$folder/part-$SLURM_ARRAY_TASK_ID.json"
