#!/bin/sh
# Spreads one job over a Slurm job array, and then verifies and merges the shards:
#
#     slurm.sh SHARDS NAME [PERMGEN_ARGUMENT]...
#
# It writes NAME-1.zst and so on, and then NAME.zst, in a directory that all nodes must share, and
# prints the ids of the two jobs. Choose a partition or a GPU with sbatch's own variables, such as
# SBATCH_PARTITION and SBATCH_GRES=gpu:1. Run it again to finish whatever failed.
set -eu
[ $# -ge 3 ] || { echo "usage: $0 SHARDS NAME PERMGEN_ARGUMENT..." >&2 && exit 2; }

# The number of shards is passed on, because Slurm's own count is 1 when one task is resubmitted.
# Standard input is closed, so that a list given as - fails and is not taken for an empty one.
# permgen replaces the shell, so that it gets the SIGTERM that comes before a requeue.
array=$(sbatch --parsable --job-name=permgen --array="1-$1" --requeue --open-mode=append \
    /dev/stdin "$@" <<'END'
#!/bin/sh
shards=$1 name=$2
shift 2
exec permgen --shard="$SLURM_ARRAY_TASK_ID/$shards" --resume --output="$name-{n}.zst" "$@" <&-
END
)

merge=$(sbatch --parsable --job-name=permgen-merge --dependency="afterok:${array%;*}" \
    --kill-on-invalid-dep=yes /dev/stdin "$@" <<'END'
#!/bin/sh -e
shards=$1 name=$2
shift 2
# An earlier merge may have finished. These succeed only if the file is this job's, and sound.
if [ -e "$name.zst" ]; then
    permgen --resume --output="$name.zst" "$@"
    exec permgen --verify --quick -- "$name.zst"
fi
set --
for n in $(seq -w "$shards"); do set -- "$@" "$name-$n.zst"; done
permgen --verify -- "$@"
# --force discards what a merge that was killed has left.
permgen --merge --force --output="$name.zst" -- "$@"
END
)
echo "${array%;*} ${merge%;*}"
