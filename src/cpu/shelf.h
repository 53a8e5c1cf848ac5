/* Keeps small texts by key, to be used again. When it is full, it starts afresh. */
#ifndef CPU_SHELF_H
#define CPU_SHELF_H

#include "core/table.h"

/* Set `memory` and `capacity`, and leave the rest as zeros. */
struct shelf {
    uint8_t *memory; /* borrowed: aligned for vectors, with VECTOR_SLACK after `capacity` bytes */
    size_t capacity; /* for the texts and their keys together */
    size_t used;
    struct table starts; /* by key: where its text starts, plus 1 */
};

/* NULL if there is no such text. It lasts until the shelf is cleared, or room is made. */
uint8_t *shelf_find(const struct shelf *shelf, struct bytes key);

/* Where to write the `size` bytes for a new key, with VECTOR_SLACK after them; NULL if memory ran
 * out. */
uint8_t *shelf_make_room(struct shelf *shelf, struct bytes key, size_t size);

void shelf_clear(struct shelf *shelf);
void shelf_free(struct shelf *shelf);

#endif
