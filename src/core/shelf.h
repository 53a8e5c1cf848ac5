/* A shelf keeps small records by key, to be used again. When it is full, it starts afresh. */
#ifndef CORE_SHELF_H
#define CORE_SHELF_H

#include "core/bounds.h"
#include "core/table.h"

#include <assert.h>

/* Set `memory` and `capacity`, and leave the rest as zeros. */
struct shelf {
    uint8_t *memory; /* borrowed: aligned for vectors, with VECTOR_SLACK after `capacity` bytes */
    size_t capacity; /* for the records and their keys together */
    size_t used, clearings;
    struct table starts; /* by key: where its record starts, plus 1 */
};

/* NULL if there is no such record. It lasts until the shelf is cleared, or room is made. */
static inline void *shelf_find(const struct shelf *shelf, struct bytes key) {
    const uint64_t start = table_get(&shelf->starts, key);
    return start ? shelf->memory + start - 1 : NULL;
}

static inline void shelf_clear(struct shelf *shelf) {
    table_clear(&shelf->starts);
    shelf->used = 0;
    shelf->clearings++;
}

/* Where to write the `size` bytes for a new key, with VECTOR_SLACK after them; NULL if memory ran
 * out. */
static inline void *shelf_make_room(struct shelf *shelf, struct bytes key, size_t size) {
    assert(size <= shelf->capacity);
    if (shelf->used + table_bytes(&shelf->starts) + size > shelf->capacity)
        shelf_clear(shelf);
    uint64_t *start = table_at(&shelf->starts, key);
    if (!start)
        return NULL;
    *start = shelf->used + 1;
    shelf->used += ROUND_UP(size, VECTOR_ALIGNMENT);
    return shelf->memory + *start - 1;
}

static inline void shelf_free(struct shelf *shelf) {
    table_free(&shelf->starts);
}

#endif
