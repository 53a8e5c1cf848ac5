#include "core/table.h"

#include "core/bounds.h"
#include "core/hash.h"

#include <stdlib.h>

struct table_slot {
    uint64_t value;
    size_t key_offset;
    uint32_t key_size; /* keys are never empty, so 0 marks a free slot */
    uint32_t hash;
};

static struct table_slot *find_slot(const struct table *table, struct bytes key, uint32_t hash) {
    for (size_t at = hash;; at++) {
        struct table_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->key_size)
            return slot;
        if (slot->hash == hash &&
            bytes_equal(key, (struct bytes){table->keys.data + slot->key_offset, slot->key_size}))
            return slot;
    }
}

static uint32_t hash_of(struct bytes key) {
    return (uint32_t)XXH3_64bits(key.data, key.size);
}

static bool is_full(const struct table *table) {
    return 2 * table->count >= table->capacity;
}

static bool grow(struct table *table) {
    struct table grown = *table;
    grown.capacity = MAX(2 * table->capacity, 16);
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++) {
        const struct table_slot *old = &table->slots[i];
        if (old->key_size) {
            const struct bytes key = {table->keys.data + old->key_offset, old->key_size};
            *find_slot(&grown, key, old->hash) = *old;
        }
    }
    free(table->slots);
    *table = grown;
    return true;
}

uint64_t *table_at(struct table *table, struct bytes key) {
    if (is_full(table) && !grow(table))
        return NULL;
    const uint32_t hash = hash_of(key);
    struct table_slot *slot = find_slot(table, key, hash);
    if (!slot->key_size) {
        if (!buffer_append(&table->keys, key.data, key.size))
            return NULL;
        *slot = (struct table_slot){0, table->keys.size - key.size, (uint32_t)key.size, hash};
        table->count++;
    }
    return &slot->value;
}

uint64_t table_get(const struct table *table, struct bytes key) {
    return table->count ? find_slot(table, key, hash_of(key))->value : 0;
}

size_t table_bytes(const struct table *table) {
    return table->keys.size + 4 * table->count * sizeof *table->slots;
}

void table_clear(struct table *table) {
    if (table->count)
        memset(table->slots, 0, table->capacity * sizeof *table->slots);
    table->count = 0;
    table->keys.size = 0;
}

void table_free(struct table *table) {
    free(table->slots);
    buffer_free(&table->keys);
    *table = (struct table){0};
}
