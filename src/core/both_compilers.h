/* For the few headers whose arithmetic the CPU's code and the GPU's kernels share. */
#ifndef CORE_BOTH_COMPILERS_H
#define CORE_BOTH_COMPILERS_H

#include <stdint.h>

#ifdef __CUDACC__
#define SHARED_INLINE __device__ inline
#else
#define SHARED_INLINE static inline
#endif

#endif
