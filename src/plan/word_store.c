/* A word is its number of kinds in two bytes, then each kind, and then the text. */
#include "plan/word_store.h"

#include "core/io.h"

#include <sys/mman.h>
#include <unistd.h>

/* Most kinds take one byte, with the count above the width. Any other follows a 0 in full. */
enum { SHORT_BITS = 4, SHORT_LIMIT = 1 << SHORT_BITS };

void word_store_free(struct word_store *store) {
    buffer_free(&store->recent);
    if (store->fd >= 0)
        close(store->fd);
    if (store->mapped)
        munmap(store->mapped, store->size);
}

static bool spill(struct word_store *store, struct error *error) {
    if (store->fd < 0)
        store->fd = temporary_file_open();
    if (store->fd < 0 || !write_all(store->fd, store->recent.data, store->recent.size))
        return fail_errno(error, "cannot keep a copy of the words in %s (TMPDIR)",
                          temporary_directory());
    store->recent.size = 0;
    return true;
}

bool word_store_add(struct word_store *store, const struct word *word, struct error *error) {
    uint8_t packed[2 + WORD_MAX_UNITS * (1 + sizeof(struct kind)) + WORD_MAX_BYTES];
    uint8_t *end = put_le(packed, word->kinds, 2);
    size_t text_bytes = 0;
    for (const struct kind *kind = word->kind; kind < word->kind + word->kinds; kind++) {
        const bool is_short = kind->count < SHORT_LIMIT && kind->width < SHORT_LIMIT;
        *end++ = is_short ? (uint8_t)(kind->count << SHORT_BITS | kind->width) : 0;
        if (!is_short)
            end = put_bytes(end, (struct bytes){(const uint8_t *)kind, sizeof *kind});
        text_bytes += kind->width;
    }
    const size_t size = (size_t)(put_bytes(end, (struct bytes){word->text, text_bytes}) - packed);
    if (store->recent.size + size > store->most_memory && !spill(store, error))
        return false;
    store->size += size;
    return buffer_append(&store->recent, packed, size) || fail_memory(error);
}

bool word_store_finish(struct word_store *store, struct error *error) {
    if (store->fd < 0)
        return true;
    if (!spill(store, error))
        return false;
    buffer_free(&store->recent);
    void *mapped = mmap(NULL, store->size, PROT_READ, MAP_SHARED, store->fd, 0);
    if (mapped == MAP_FAILED)
        return fail_errno(error, "cannot map the copy of the words");
    store->mapped = mapped;
    close(store->fd);
    store->fd = -1;
    return true;
}

size_t word_store_read(const struct word_store *store, size_t place, struct word *word) {
    const uint8_t *const start = store->mapped ? store->mapped : store->recent.data;
    const uint8_t *next = start + place + 2;
    const unsigned kinds = (unsigned)get_le(start + place, 2);
    unsigned units = 0;
    size_t text_bytes = 0;
    for (unsigned k = 0; k < kinds; k++) {
        const uint8_t head = *next++;
        struct kind kind = {head >> SHORT_BITS, head % SHORT_LIMIT};
        if (!head) {
            memcpy(&kind, next, sizeof kind);
            next += sizeof kind;
        }
        word->kind[k] = kind;
        units += kind.count;
        text_bytes += kind.width;
    }
    word->kinds = kinds;
    word->units = units;
    memcpy(word->text, next, text_bytes);
    return (size_t)(next - start) + text_bytes;
}
