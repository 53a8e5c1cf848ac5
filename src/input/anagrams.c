#include "input/anagrams.h"

#include "core/hash.h"
#include "core/pages.h"

#include <stdlib.h>

enum { PLACE_BITS = 40, KEYS_A_CHECK = 1 << 16, PREFETCH_BYTES = 256 };

#define PLACE_MASK (((uint64_t)1 << PLACE_BITS) - 1)

/* The units in order, and then LF. No unit holds a NUL or LF, so one that is wider than a byte is
 * put between NULs. */
static uint8_t *write_key(const struct word *word, uint8_t *out) {
    const uint8_t *text = word->text;
    for (unsigned k = 0; k < word->kinds; text += word->kind[k++].width) {
        const struct kind kind = word->kind[k];
        for (unsigned i = 0; i < kind.count; i++) {
            if (kind.width > 1)
                *out++ = '\0';
            out = put_bytes(out, (struct bytes){text, kind.width});
            if (kind.width > 1)
                *out++ = '\0';
        }
    }
    *out = '\n';
    return out + 1;
}

/* `key` is in `keys`. Adds it, unless an equal one is there. */
static bool insert(struct anagrams *anagrams, struct bytes key) {
    const uint64_t hash = XXH3_64bits(key.data, key.size);
    for (size_t at = hash;; at++) {
        uint64_t *slot = &anagrams->slot[at & (anagrams->slots - 1)];
        if (!*slot) {
            *slot = (hash & ~PLACE_MASK) | (uint64_t)(key.data + 1 - anagrams->keys.data);
            return true;
        }
        /* An earlier key has at least as many bytes after it as this one has. */
        if (!((*slot ^ hash) & ~PLACE_MASK) &&
            memcmp(anagrams->keys.data + (*slot & PLACE_MASK) - 1, key.data, key.size) == 0)
            return false;
    }
}

/* The slots are made afresh from the keys, so the old ones can go first. */
static bool grow(struct anagrams *anagrams, const struct stop *stop, struct error *error) {
    free(anagrams->slot);
    anagrams->slots = MAX(2 * anagrams->slots, 1024);
    anagrams->slot = (uint64_t *)large_buffer_new(anagrams->slots * sizeof *anagrams->slot);
    if (!anagrams->slot)
        return fail_memory(error);
    memset(anagrams->slot, 0, anagrams->slots * sizeof *anagrams->slot);
    struct bytes rest = {anagrams->keys.data, anagrams->keys.size};
    struct bytes ahead = rest; /* so that the waits for memory overlap */
    for (size_t i = 1; rest.size; i++) {
        while (ahead.size && ahead.size + PREFETCH_BYTES > rest.size) {
            const struct bytes later = bytes_take_item(&ahead);
            __builtin_prefetch(
                &anagrams->slot[XXH3_64bits(later.data, later.size + 1) & (anagrams->slots - 1)]);
        }
        const struct bytes key = bytes_take_item(&rest);
        insert(anagrams, (struct bytes){key.data, key.size + 1});
        if (i % KEYS_A_CHECK == 0 && !stop_check(stop, error))
            return false;
    }
    return true;
}

bool anagrams_add(struct anagrams *anagrams, const struct word *word, bool *is_new,
                  const struct stop *stop, struct error *error) {
    if (4 * anagrams->count >= 3 * anagrams->slots && !grow(anagrams, stop, error))
        return false;
    const size_t start = anagrams->keys.size;
    uint8_t *key = buffer_extend(&anagrams->keys, WORD_MAX_BYTES + 2 * WORD_MAX_UNITS + 1);
    if (!key)
        return fail_memory(error);
    const size_t size = (size_t)(write_key(word, key) - key);
    *is_new = insert(anagrams, (struct bytes){key, size});
    anagrams->keys.size = start + (*is_new ? size : 0);
    anagrams->count += *is_new;
    return true;
}

void anagrams_free(struct anagrams *anagrams) {
    free(anagrams->slot);
    buffer_free(&anagrams->keys);
}
