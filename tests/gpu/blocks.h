/* Runs a kernel's blocks on the host, one thread at a time.
 *
 * A thread goes on until it has to wait for others: at an exchange within its warp, or at a
 * barrier. A warp goes on until its next barrier before another gets a turn, so a barrier that is
 * missing gives a wrong result every time. Threads that wait at different places end the
 * process. */
#ifndef TESTS_GPU_BLOCKS_H
#define TESTS_GPU_BLOCKS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { BLOCK_MAX_THREADS = 1024 };

struct place {
    unsigned x, y;
};

/* For the thread that is running. */
extern struct place threadIdx, blockIdx, blockDim;

/* Gives every lane of the warp the values of all 32. `line` is the caller's, in the source. */
const uint64_t *warp_exchange(uint64_t value, int line);
void block_barrier(int line);

struct host_kernel {
    const char *name;
    void (*body)(const void *params);
    size_t params_bytes;
    unsigned most_threads;
};

/* Ends with one that has no name. */
extern const struct host_kernel host_kernels[];

/* One launch at a time. A block is whole warps. */
void run_blocks(const struct host_kernel *kernel, const void *params, unsigned blocks,
                struct place block_size);

/* For whatever CUDA leaves undefined. */
__attribute__((noreturn)) void misuse(const char *what);

#ifdef __cplusplus
}
#endif

#endif
