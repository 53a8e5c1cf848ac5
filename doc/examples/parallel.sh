#!/bin/sh
# One shard for each GPU of this machine, with GNU parallel:
#
#     parallel.sh GPUS NAME [PERMGEN_ARGUMENT]...
#
# It writes NAME-1.zst and so on, on the first GPUS cards of CUDA_VISIBLE_DEVICES if that is set.
# Run it again to finish whatever failed.
set -eu
refuse() {
    echo "$0: $*" >&2 && exit 2
}
[ $# -ge 3 ] || refuse "usage: GPUS NAME PERMGEN_ARGUMENT..."
gpus=$1 name=$2
shift 2

CARDS=${CUDA_VISIBLE_DEVICES-$(seq -s , 0 $((gpus - 1)))}
export CARDS
[ "$(echo "$CARDS" | tr , '\n' | grep -c .)" -ge "$gpus" ] ||
    refuse "CUDA_VISIBLE_DEVICES names fewer than $gpus cards"

# Each shard reads the lists for itself. With standard input closed, a count shows that it can.
for argument; do
    case $argument in /dev/stdin | /dev/fd/*) refuse "the lists must be files, and not pipes" ;; esac
done
permgen --quiet --count "$@" >/dev/null <&- || refuse "the lists must be sound files, and not standard input"

# The arguments go in as values, one to a source, so that parallel finds nothing in them to expand.
for argument; do set -- "$@" ::: "$argument" && shift; done
# shellcheck disable=SC2046,SC2016 # one value for each shard; the card is picked by parallel's shell
parallel --jobs "$gpus" 'CUDA_VISIBLE_DEVICES=$(echo "$CARDS" | cut -d , -f {%}) permgen --resume {}' \
    ::: $(seq -f "--shard=%g/$gpus" "$gpus") ::: "--output=$name-{n}.zst" "$@"
