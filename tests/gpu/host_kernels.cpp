/* The real kernels, compiled for the host. */
#include "cuda_builtins.cuh"

#include "cuda/kernels/kernels.cu" /* NOLINT(bugprone-suspicious-include) */

template <class Params, void (*KERNEL)(Params)>
static void call(const void *params) {
    KERNEL(*static_cast<const Params *>(params));
}

#define KERNEL(name, Params, most_threads)                                                         \
    { #name, call < Params, name>, sizeof(Params), most_threads }

const host_kernel host_kernels[] = {
    KERNEL(enumerate_narrow, list_params, NARROW_BLOCK_THREADS),
    KERNEL(enumerate_wide, list_params, WIDE_BLOCK_THREADS),
    KERNEL(checksum_frames, checksum_params, CHECKSUM_BLOCK_THREADS),
    KERNEL(relabel_pieces, list_params, BLOCK_THREADS),
    KERNEL(measure_orders, list_params, BLOCK_THREADS),
    KERNEL(spell_orders, list_params, BLOCK_THREADS),
    KERNEL(measure_ruled, list_params, BLOCK_THREADS),
    KERNEL(spell_ruled, list_params, BLOCK_THREADS),
    KERNEL(spell_rows, list_params, BLOCK_THREADS),
    KERNEL(measure_drawn, draw_params, BLOCK_THREADS),
    KERNEL(spell_drawn, draw_params, BLOCK_THREADS),
    KERNEL(measure_drawn_wide, draw_params, BLOCK_THREADS),
    KERNEL(spell_drawn_wide, draw_params, BLOCK_THREADS),
    {},
};
