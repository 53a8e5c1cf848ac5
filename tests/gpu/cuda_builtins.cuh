/* What nvcc has built in, for compiling the kernels as plain C++ on top of blocks.h. */
#ifndef TESTS_GPU_CUDA_BUILTINS_CUH
#define TESTS_GPU_CUDA_BUILTINS_CUH

#include "blocks.h"

#include <assert.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): CUDA's own names */
#define __device__
#define __global__
#define __shared__ static
#define __launch_bounds__(threads)

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

inline unsigned own_lane() {
    return (threadIdx.y * blockDim.x + threadIdx.x) % 32;
}

/* The kernels always name all the lanes, so nothing else is emulated. */
inline const uint64_t *exchange(unsigned mask, uint64_t value, int line) {
    assert(mask == 0xFFFFFFFF);
    return warp_exchange(value, line);
}

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int width = 32, int line = __builtin_LINE()) {
    assert(width <= 32 && (width & (width - 1)) == 0);
    const uint64_t *values = exchange(mask, value, line);
    return static_cast<T>(values[(own_lane() & -width) + (lane & (width - 1))]);
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance, int width,
                 int line = __builtin_LINE()) {
    const uint64_t *values = exchange(mask, value, line);
    return (own_lane() & (width - 1)) < distance ? value
                                                 : static_cast<T>(values[own_lane() - distance]);
}

inline unsigned __ballot_sync(unsigned mask, int condition, int line = __builtin_LINE()) {
    const uint64_t *values = exchange(mask, uint64_t{condition != 0} << own_lane(), line);
    uint64_t votes = 0;
    for (unsigned lane = 0; lane < 32; lane++)
        votes |= values[lane];
    return static_cast<unsigned>(votes);
}

inline void __syncthreads(int line = __builtin_LINE()) {
    block_barrier(line);
}

template <class T>
T __ldg(const T *address) {
    return *address;
}

template <class T>
void __stcs(T *address, T value) {
    *address = value;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    const uint64_t bytes = uint64_t{high} << 32 | low;
    unsigned result = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++)
        result |= static_cast<unsigned>(bytes >> 8 * (selector >> 4 * i & 7) & 0xFF) << 8 * i;
    return result;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return static_cast<unsigned>((uint64_t{high} << 32 | low) >> (shift & 31));
}

inline int __popc(unsigned value) {
    return __builtin_popcount(value);
}

inline int __clz(unsigned value) {
    return value ? __builtin_clz(value) : 32;
}

inline int __popcll(uint64_t value) {
    return __builtin_popcountll(value);
}

inline int __clzll(uint64_t value) {
    return value ? __builtin_clzll(value) : 64;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

inline unsigned min(unsigned a, unsigned b) {
    return a < b ? a : b;
}

#endif
