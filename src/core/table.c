#include "core/table.h"

#include "core/bounds.h"
#include "core/hash.h"
#include "core/system.h"

#include <stdlib.h>

bool hash_index_grow(struct hash_index *index) {
    const size_t slots = MAX(2 * index->slots, 16), size = slots * sizeof *index->slot;
    hash_index_free(index);
    void *memory = size < 2 * MIB ? malloc(size) : large_buffer_new(size);
    if (memory)
        *index = (struct hash_index){memset(memory, 0, size), slots, 0};
    return memory != NULL;
}

void hash_index_free(struct hash_index *index) {
    free(index->slot);
    *index = (struct hash_index){0};
}

/* ---- The map. An entry's number is its offset in `entries`, plus 1. */

struct table_entry {
    uint64_t value;
    size_t key_size;
    uint8_t key[];
};

static size_t entry_bytes(size_t key_size) {
    return sizeof(struct table_entry) + ROUND_UP(key_size, sizeof(uint64_t));
}

static struct table_entry *entry_at(const struct table *table, uint64_t number) {
    return (struct table_entry *)(table->entries.data + number - 1);
}

static struct table_entry *find(const struct table *table, struct bytes key, uint64_t hash) {
    struct hash_search search = {hash, hash};
    for (uint64_t number;
         table->index.count && (number = hash_index_next(&table->index, &search));) {
        struct table_entry *entry = entry_at(table, number);
        if (bytes_equal(key, (struct bytes){entry->key, entry->key_size}))
            return entry;
    }
    return NULL;
}

/* If memory runs out, the entries are forgotten. */
static bool grow(struct table *table) {
    if (!hash_index_grow(&table->index)) {
        table->entries.size = 0;
        return false;
    }
    for (uint64_t number = 1; number <= table->entries.size;) {
        const struct table_entry *entry = entry_at(table, number);
        hash_index_add(&table->index, XXH3_64bits(entry->key, entry->key_size), number);
        number += entry_bytes(entry->key_size);
    }
    return true;
}

uint64_t *table_at(struct table *table, struct bytes key) {
    const uint64_t hash = XXH3_64bits(key.data, key.size), number = table->entries.size + 1;
    struct table_entry *entry = find(table, key, hash);
    if (entry)
        return &entry->value;
    if ((hash_index_is_full(&table->index) && !grow(table)) ||
        !(entry = buffer_extend(&table->entries, entry_bytes(key.size))))
        return NULL;
    *entry = (struct table_entry){.key_size = key.size};
    put_bytes(entry->key, key);
    hash_index_add(&table->index, hash, number);
    return &entry->value;
}

uint64_t table_get(const struct table *table, struct bytes key) {
    const struct table_entry *entry = find(table, key, XXH3_64bits(key.data, key.size));
    return entry ? entry->value : 0;
}

/* Just after growing, there are nearly 3 slots for each entry. */
size_t table_bytes(const struct table *table) {
    return table->entries.size + 3 * table->index.count * sizeof *table->index.slot;
}

void table_clear(struct table *table) {
    if (table->index.count)
        memset(table->index.slot, 0, table->index.slots * sizeof *table->index.slot);
    table->index.count = table->entries.size = 0;
}

void table_free(struct table *table) {
    hash_index_free(&table->index);
    buffer_free(&table->entries);
}
