/* Cuts any number of blocks into launches that a grid can hold. */
#ifndef CUDA_LAUNCHES_H
#define CUDA_LAUNCHES_H

#include <stdbool.h>
#include <stdint.h>

struct launches {
    uint64_t total_blocks;
    uint32_t most_blocks;
    uint64_t first_block; /* the current launch */
    uint32_t blocks;
};

/* `asked` is --max-blocks. */
static inline struct launches launches_of(uint64_t blocks, uint32_t device_limit, uint64_t asked) {
    return (struct launches){
        .total_blocks = blocks,
        .most_blocks = asked < device_limit ? (uint32_t)asked : device_limit,
    };
}

/* Moves to the next launch, or the first; false if there is none. */
static inline bool launches_next(struct launches *launches) {
    launches->first_block += launches->blocks;
    const uint64_t left = launches->total_blocks - launches->first_block;
    launches->blocks = left < launches->most_blocks ? (uint32_t)left : launches->most_blocks;
    return launches->blocks != 0;
}

#endif
