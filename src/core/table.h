/* The one hash table: an index of numbers, and on that a map from strings of bytes to numbers. */
#ifndef CORE_TABLE_H
#define CORE_TABLE_H

#include "core/bytes.h"

/* ---- Finds the numbers of keys by their hashes. The keys are the caller's, who compares them. */

/* All zeros is empty. A slot has a hash's top bits and a number from 1, or is 0 if it is free. */
struct hash_index {
    uint64_t *slot;
    size_t slots, count;
};

#define HASH_NUMBER_MASK (((uint64_t)1 << 40) - 1)

/* A search for one hash, in an index that has slots. Both fields start as that hash. */
struct hash_search {
    uint64_t hash, at;
};

/* The next number whose key may have the hash, or 0 once there are no more. */
static inline uint64_t hash_index_next(const struct hash_index *index, struct hash_search *search) {
    for (;; search->at++) {
        const uint64_t slot = index->slot[search->at & (index->slots - 1)];
        if (!slot)
            return 0;
        if (!((slot ^ search->hash) & ~HASH_NUMBER_MASK))
            return search->at++, slot & HASH_NUMBER_MASK;
    }
}

/* The index must not be full. */
static inline void hash_index_add(struct hash_index *index, uint64_t hash, uint64_t number) {
    uint64_t at = hash;
    while (index->slot[at & (index->slots - 1)])
        at++;
    index->slot[at & (index->slots - 1)] = (hash & ~HASH_NUMBER_MASK) | number;
    index->count++;
}

static inline void hash_index_prefetch(const struct hash_index *index, uint64_t hash) {
    __builtin_prefetch(&index->slot[hash & (index->slots - 1)]);
}

static inline bool hash_index_is_full(const struct hash_index *index) {
    return 4 * index->count >= 3 * index->slots;
}

/* Doubles the slots, and leaves them empty for the caller to add every key again. The old ones can
 * thus go first. False if memory ran out, which leaves it all zeros. */
bool hash_index_grow(struct hash_index *index);
void hash_index_free(struct hash_index *index);

/* ---- The map, which keeps its own copy of each key */

/* All zeros is an empty table. */
struct table {
    struct hash_index index;
    struct buffer entries;
};

/* The value for `key`, which starts as 0 when the key is new; NULL if memory ran out.
 * The pointer lasts until the next call. */
uint64_t *table_at(struct table *table, struct bytes key);

/* The same value, or 0, without adding the key. */
uint64_t table_get(const struct table *table, struct bytes key);

/* The memory that the entries need, for callers that keep to a budget. */
size_t table_bytes(const struct table *table);

/* Forgets the entries, but keeps the memory. */
void table_clear(struct table *table);

void table_free(struct table *table);

#endif
