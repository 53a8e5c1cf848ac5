#!/bin/sh
# One shard for each GPU of this machine, with GNU parallel:
#
#     parallel.sh GPUS NAME [PERMGEN_ARGUMENT]...
#
# It writes NAME-1.zst and so on. Run it again to finish whatever failed.
set -eu
[ $# -ge 3 ] || { echo "usage: $0 GPUS NAME PERMGEN_ARGUMENT..." >&2 && exit 2; }
gpus=$1 name=$2
shift 2

# The arguments go in as values, one to a source, so that parallel finds nothing in them to expand.
for argument; do set -- "$@" ::: "$argument" && shift; done
# shellcheck disable=SC2046,SC2016 # one value for each shard; the sum is for parallel's shell
parallel --jobs "$gpus" 'CUDA_VISIBLE_DEVICES=$(({%} - 1)) permgen --resume {}' \
    ::: $(seq -f "--shard=%g/$gpus" "$gpus") ::: "--output=$name-{n}.zst" "$@"
