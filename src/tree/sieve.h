/* Finds the next of a pool's spellings that is in any of some groups, without looking at those on
 * the way. It is a binary tree over blocks of spellings, with the groups below each node. */
#ifndef TREE_SIEVE_H
#define TREE_SIEVE_H

#include <stdbool.h>
#include <stdint.h>

enum { GROUP_SET_WORDS = 4 };

/* Groups whose numbers are 256 apart share a bit, so a set may seem to hold more than was added. */
struct group_set {
    uint64_t bits[GROUP_SET_WORDS];
};

static inline void group_set_add(struct group_set *set, uint32_t group) {
    set->bits[group / 64 % GROUP_SET_WORDS] |= (uint64_t)1 << group % 64;
}

static inline bool group_set_has(const struct group_set *set, uint32_t group) {
    return set->bits[group / 64 % GROUP_SET_WORDS] >> group % 64 & 1;
}

struct sieve;

/* Borrows `group_of`. NULL if memory ran out. Free it with free(). */
struct sieve *sieve_new(const uint32_t *group_of, uint32_t spellings);

/* The first such spelling from `from` on, or the number of spellings if there is none. */
uint32_t sieve_next(const struct sieve *sieve, const struct group_set *wanted, uint32_t from);

#endif
