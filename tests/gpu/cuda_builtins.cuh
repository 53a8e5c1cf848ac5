/* Declares what nvcc has built in, so that clang-tidy can read the kernels as plain C++. */
#ifndef TESTS_CUDA_BUILTINS_CUH
#define TESTS_CUDA_BUILTINS_CUH
#pragma GCC system_header

#define __device__
#define __global__
#define __shared__
#define __launch_bounds__(threads)

struct uint4 {
    unsigned x, y, z, w;
};

extern const uint4 threadIdx, blockIdx, blockDim;

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int width = 32);
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance, int width);
template <class T>
T __ldg(const T *address);
unsigned __ballot_sync(unsigned mask, int condition);
unsigned __byte_perm(unsigned low, unsigned high, unsigned selector);
unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift);
unsigned min(unsigned a, unsigned b);
int __clz(unsigned value);
void __syncthreads();

#endif
