/* A hash table from strings of bytes to numbers. It keeps its own copy of each key. */
#ifndef CORE_TABLE_H
#define CORE_TABLE_H

#include "core/bytes.h"

/* All zeros is an empty table. */
struct table {
    struct table_slot *slots;
    size_t capacity, count; /* slots, and those in use */
    struct buffer keys;
};

/* The value for `key`, which starts as 0 when the key is new; NULL if memory ran out.
 * The key must not be empty. The pointer lasts until the next call. */
uint64_t *table_at(struct table *table, struct bytes key);

/* The same value, or 0, without adding the key. */
uint64_t table_get(const struct table *table, struct bytes key);

/* The memory that the entries need, for callers that keep to a budget. */
size_t table_bytes(const struct table *table);

/* Forgets the entries, but keeps the memory. */
void table_clear(struct table *table);

void table_free(struct table *table);

#endif
