#include "tree/sieve.h"

#include "core/bounds.h"

#include <stdlib.h>

enum { BLOCK_SPELLINGS = 32 };

struct sieve {
    const uint32_t *group_of;
    uint32_t spellings;
    uint32_t blocks; /* a power of two */
    /* The root is at 1, the children of i at 2i and 2i + 1, and so block b at `blocks` + b. */
    struct group_set below[];
};

struct sieve *sieve_new(const uint32_t *group_of, uint32_t spellings) {
    uint32_t blocks = 1;
    while (blocks * BLOCK_SPELLINGS < spellings)
        blocks *= 2;
    struct sieve *sieve = calloc(1, sizeof *sieve + 2 * sizeof *sieve->below * blocks);
    if (!sieve)
        return NULL;
    sieve->group_of = group_of;
    sieve->spellings = spellings;
    sieve->blocks = blocks;
    for (uint32_t s = 0; s < spellings; s++)
        group_set_add(&sieve->below[blocks + s / BLOCK_SPELLINGS], group_of[s]);
    for (uint32_t i = 2 * blocks; --i > 1;)
        for (size_t word = 0; word < GROUP_SET_WORDS; word++)
            sieve->below[i / 2].bits[word] |= sieve->below[i].bits[word];
    return sieve;
}

static bool overlap(const struct group_set *a, const struct group_set *b) {
    uint64_t shared = 0;
    for (size_t word = 0; word < GROUP_SET_WORDS; word++)
        shared |= a->bits[word] & b->bits[word];
    return shared != 0;
}

/* The first block after `block` that has a wanted spelling, or `blocks`. */
static uint32_t next_block(const struct sieve *sieve, const struct group_set *wanted,
                           uint32_t block) {
    uint32_t at = sieve->blocks + block;
    while (at > 1 && (at % 2 || !overlap(&sieve->below[at + 1], wanted)))
        at /= 2;
    if (at == 1)
        return sieve->blocks;
    for (at++; at < sieve->blocks;) {
        at *= 2;
        at += !overlap(&sieve->below[at], wanted);
    }
    return at - sieve->blocks;
}

uint32_t sieve_next(const struct sieve *sieve, const struct group_set *wanted, uint32_t from) {
    while (from < sieve->spellings) {
        const uint32_t block = from / BLOCK_SPELLINGS;
        const uint32_t end = MIN((block + 1) * BLOCK_SPELLINGS, sieve->spellings);
        for (; from < end; from++)
            if (group_set_has(wanted, sieve->group_of[from]))
                return from;
        from = next_block(sieve, wanted, block) * BLOCK_SPELLINGS;
    }
    return sieve->spellings;
}
