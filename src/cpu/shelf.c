#include "cpu/shelf.h"

#include "cpu/text_output.h"

#include <assert.h>

uint8_t *shelf_find(const struct shelf *shelf, struct bytes key) {
    const uint64_t start = table_get(&shelf->starts, key);
    return start ? shelf->memory + start - 1 : NULL;
}

uint8_t *shelf_make_room(struct shelf *shelf, struct bytes key, size_t size) {
    assert(size <= shelf->capacity);
    if (shelf->used + table_bytes(&shelf->starts) + size > shelf->capacity)
        shelf_clear(shelf);
    uint64_t *start = table_at(&shelf->starts, key);
    if (!start)
        return NULL;
    uint8_t *text = shelf->memory + shelf->used;
    *start = shelf->used + 1;
    shelf->used += ROUND_UP(size, VECTOR_ALIGNMENT);
    return text;
}

void shelf_clear(struct shelf *shelf) {
    table_clear(&shelf->starts);
    shelf->used = 0;
}

void shelf_free(struct shelf *shelf) {
    table_free(&shelf->starts);
}
