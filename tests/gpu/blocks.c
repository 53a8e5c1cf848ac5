#include "blocks.h"

#include "cuda/kernels.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { STACK_BYTES = 32 << 10 };

enum wait { AT_EXCHANGE, AT_BARRIER, AT_END };

/* Each thread is a coroutine. swapcontext() would make a system call at every switch, so contexts
 * only start them, and the compiler's own jumps do the rest. */
struct coroutine {
    void *resume[5];
    bool is_started;
    enum wait wait;
    int line;
    struct place index;
};

struct place threadIdx, blockIdx, blockDim;

static struct coroutine scheduler = {.is_started = true}, threads[BLOCK_MAX_THREADS], *running;
static const struct host_kernel *launched;
static const void *launched_params;

/* Lanes read one row while those ahead of them fill the other. */
static uint64_t offered[2][WARP_THREADS];
static unsigned row;

void misuse(const char *what) {
    fprintf(stderr, "stand-in driver: %s\n", what);
    abort();
}

static void thread_main(void);

static void start(struct coroutine *thread) {
    /* The odd size keeps the stacks' tops from competing for the same lines of the cache. */
    static char stacks[BLOCK_MAX_THREADS][STACK_BYTES + 320];
    static ucontext_t context;
    thread->is_started = true;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stacks[running - threads], .ss_size = sizeof *stacks};
    makecontext(&context, thread_main, 0);
    setcontext(&context);
}

static void resume(struct coroutine *thread) {
    running = thread;
    threadIdx = thread->index;
    if (!thread->is_started)
        start(thread);
    __builtin_longjmp(thread->resume, 1);
}

/* A pointer, so that the compiler has to assume that a switch changes every register. */
static void (*volatile switch_to)(struct coroutine *) = resume;

static bool wait_together(const struct coroutine *a, const struct coroutine *b) {
    return a->wait == b->wait && a->line == b->line;
}

/* The lanes of a warp take turns, over and over, until they all reach a barrier or the end. */
static struct coroutine *next_in_turn(struct coroutine *thread) {
    struct coroutine *first_lane = thread - (thread - threads) % WARP_THREADS;
    if (!wait_together(thread, first_lane))
        misuse("the lanes of a warp have parted");
    if (thread + 1 < first_lane + WARP_THREADS)
        return thread + 1;
    row ^= 1;
    return thread->wait == AT_EXCHANGE ? first_lane : &scheduler;
}

__attribute__((noinline)) static void wait_at(enum wait wait, int line) {
    running->wait = wait;
    running->line = line;
    if (__builtin_setjmp(running->resume))
        return;
    switch_to(next_in_turn(running));
    abort(); /* or clang would make that a tail call, and give up the frame that is resumed */
}

const uint64_t *warp_exchange(uint64_t value, int line) {
    uint64_t *values = offered[row];
    values[(running - threads) % WARP_THREADS] = value;
    wait_at(AT_EXCHANGE, line);
    return values;
}

void block_barrier(int line) {
    wait_at(AT_BARRIER, line);
}

static void thread_main(void) {
    for (;;) {
        launched->body(launched_params);
        wait_at(AT_END, 0);
    }
}

__attribute__((noinline)) static void run_warp(struct coroutine *first_lane) {
    if (__builtin_setjmp(scheduler.resume))
        return;
    switch_to(first_lane);
    abort(); /* as in wait_at() */
}

static void run_block(unsigned thread_count) {
    do {
        for (unsigned first = 0; first < thread_count; first += WARP_THREADS) {
            run_warp(&threads[first]);
            if (!wait_together(&threads[first], threads))
                misuse("the warps of a block do not meet at one barrier");
        }
    } while (threads->wait == AT_BARRIER);
}

void run_blocks(const struct host_kernel *kernel, const void *params, unsigned blocks,
                struct place block_size) {
    const unsigned thread_count = block_size.x * block_size.y;
    if (thread_count % WARP_THREADS)
        misuse("a block is not whole warps");
    launched = kernel;
    launched_params = params;
    blockDim = block_size;
    for (unsigned i = 0; i < thread_count; i++)
        threads[i].index = (struct place){i % block_size.x, i / block_size.x};
    /* Backwards, since CUDA promises no order. */
    for (blockIdx.x = blocks; blockIdx.x--;)
        run_block(thread_count);
}
