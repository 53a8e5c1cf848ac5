/* The entry points. This is built to a fatbin, which the host embeds and loads by these names. */
#include "cuda/kernels/checksum.cuh"
#include "cuda/kernels/draw.cuh"
#include "cuda/kernels/enumerate.cuh"
#include "cuda/kernels/relabel.cuh"
#include "cuda/kernels/spell.cuh"

extern "C" __global__ void __launch_bounds__(NARROW_BLOCK_THREADS)
    enumerate_narrow(const list_params params) {
    assert(blockDim.x <= WARP_THREADS && WARP_THREADS % blockDim.x == 0);
    enumerate(WarpTeam{}, params);
}

extern "C" __global__ void __launch_bounds__(WIDE_BLOCK_THREADS)
    enumerate_wide(const list_params params) {
    __shared__ uint32_t shared[WIDE_BLOCK_THREADS];
    assert(blockDim.x % WARP_THREADS == 0 && blockDim.y == 1);
    enumerate(BlockTeam{shared}, params);
}

extern "C" __global__ void __launch_bounds__(CHECKSUM_BLOCK_THREADS)
    checksum_frames(const checksum_params params) {
    assert(blockDim.x % WARP_THREADS == 0 && blockDim.y == 1);
    checksum(params);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)
    relabel_pieces(const list_params params) {
    relabel(params);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)
    measure_orders(const list_params params) {
    const OrderedLines lines(params);
    measure_tile(lines);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) spell_orders(const list_params params) {
    const OrderedLines lines(params);
    spell_tile(lines, lines.slot.text);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)
    measure_ruled(const list_params params) {
    const GraphLines lines(params);
    measure_tile(lines);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) spell_ruled(const list_params params) {
    const GraphLines lines(params);
    spell_tile(lines, lines.slot.text);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) spell_rows(const list_params params) {
    spell_row(params);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)
    measure_drawn(const draw_params params) {
    measure_tile(DrawnLines<1>(params));
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) spell_drawn(const draw_params params) {
    spell_drawn_tile<1>(params);
}

/* Positions of several limbs take twice the registers, so they have kernels of their own. */
extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)
    measure_drawn_wide(const draw_params params) {
    measure_tile(DrawnLines<DRAW_MAX_LIMBS>(params));
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)
    spell_drawn_wide(const draw_params params) {
    spell_drawn_tile<DRAW_MAX_LIMBS>(params);
}
