/* The entry points. This is built to a fatbin, which the host embeds and loads by these names. */
#include "cuda/checksum.cuh"
#include "cuda/enumerate.cuh"

extern "C" __global__ void __launch_bounds__(NARROW_BLOCK_THREADS)
    enumerate_narrow(const enumerate_params params) {
    assert(blockDim.x <= WARP_THREADS && WARP_THREADS % blockDim.x == 0);
    enumerate(WarpTeam{}, params);
}

extern "C" __global__ void __launch_bounds__(WIDE_BLOCK_THREADS)
    enumerate_wide(const enumerate_params params) {
    __shared__ uint32_t shared[WIDE_BLOCK_THREADS];
    assert(blockDim.x % WARP_THREADS == 0 && blockDim.y == 1);
    enumerate(BlockTeam{shared}, params);
}

extern "C" __global__ void __launch_bounds__(CHECKSUM_BLOCK_THREADS)
    checksum_frames(const checksum_params params) {
    assert(blockDim.x % WARP_THREADS == 0 && blockDim.y == 1);
    checksum(params);
}
