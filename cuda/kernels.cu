/* The entry points. This is built to a fatbin, which the host embeds and loads by these names. */
#include "cuda/checksum.cuh"
#include "cuda/enumerate.cuh"

extern "C" __global__ void __launch_bounds__(NARROW_TEAMS *WARP_THREADS)
    enumerate_narrow(const enumerate_params params) {
    enumerate(WarpTeam{}, params);
}

extern "C" __global__ void __launch_bounds__(1024) enumerate_wide(const enumerate_params params) {
    __shared__ uint32_t shared[1024];
    enumerate(BlockTeam{shared}, params);
}

extern "C" __global__ void __launch_bounds__(CHECKSUM_BLOCK_THREADS)
    checksum_frames(const checksum_params params) {
    checksum(params);
}
