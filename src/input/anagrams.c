#include "input/anagrams.h"

#include "core/hash.h"
#include "core/pages.h"

#include <stdlib.h>

enum {
    PLACE_BITS = 40,
    BATCH_KEYS = 32, /* whose waits for memory overlap */
    BATCHES_A_CHECK = 2048,
    KEY_ROOM_BYTES = WORD_MAX_BYTES + 2 * WORD_MAX_UNITS + sizeof(uint64_t),
};

#define PLACE_MASK (((uint64_t)1 << PLACE_BITS) - 1)

/* The units in order, and then LF. No unit holds a NUL or LF, so one that is wider than a byte is
 * put between NULs. */
static uint8_t *write_key(const struct word *word, uint8_t *out) {
    const uint8_t *text = word->text;
    for (unsigned k = 0; k < word->kinds; text += word->kind[k++].width) {
        const struct kind kind = word->kind[k];
        if (kind.width == 1 && kind.count <= sizeof(uint64_t)) { /* with no loop to mispredict */
            memset(out, *text, sizeof(uint64_t));
            out += kind.count;
            continue;
        }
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

/* Hashes the key at `*key`, and moves that past it. */
static inline uint64_t hash_key(const struct anagrams *anagrams, const uint8_t **key) {
    uint64_t hash = 0;
    const uint8_t *at = *key;
    for (; *at != '\n'; at++) {
        if (*at) {
            hash += anagrams->byte_hash[*at];
            continue;
        }
        const size_t width = strlen((const char *)at + 1);
        hash += XXH3_64bits(at + 1, width);
        at += width + 1;
    }
    *key = at + 1;
    return hash;
}

/* The first slot from `at` on that is free, or whose key may have this hash. */
static uint64_t *probe(const struct anagrams *anagrams, uint64_t hash, size_t at) {
    for (;; at++) {
        uint64_t *slot = &anagrams->slot[at & (anagrams->slots - 1)];
        if (!*slot || !((*slot ^ hash) & ~PLACE_MASK))
            return slot;
    }
}

static const uint8_t *key_in(const struct anagrams *anagrams, uint64_t slot) {
    return anagrams->keys.data + (slot & PLACE_MASK) - 1;
}

/* `key` is in `keys`. Adds it, unless an equal one is there. */
static bool insert(struct anagrams *anagrams, struct bytes key, uint64_t hash) {
    uint64_t *slot = probe(anagrams, hash, hash);
    for (; *slot; slot = probe(anagrams, hash, (size_t)(slot - anagrams->slot) + 1))
        /* An earlier key has at least as many bytes after it as this one has. */
        if (memcmp(key_in(anagrams, *slot), key.data, key.size) == 0)
            return false;
    *slot = (hash & ~PLACE_MASK) | (uint64_t)(key.data + 1 - anagrams->keys.data);
    return true;
}

static void prefetch_slot(const struct anagrams *anagrams, uint64_t hash) {
    __builtin_prefetch(&anagrams->slot[hash & (anagrams->slots - 1)]);
}

/* Inserts a batch of the keys from `start` on, and returns where the next one starts. */
static size_t insert_batch(struct anagrams *anagrams, size_t start) {
    const uint8_t *const end = anagrams->keys.data + anagrams->keys.size;
    const uint8_t *key[BATCH_KEYS + 1] = {anagrams->keys.data + start};
    uint64_t hash[BATCH_KEYS];
    size_t count = 0;
    for (; count < BATCH_KEYS && key[count] < end; count++) {
        key[count + 1] = key[count];
        hash[count] = hash_key(anagrams, &key[count + 1]);
        prefetch_slot(anagrams, hash[count]);
    }
    for (size_t i = 0; i < count; i++)
        insert(anagrams, (struct bytes){key[i], (size_t)(key[i + 1] - key[i])}, hash[i]);
    return (size_t)(key[count] - anagrams->keys.data);
}

/* The slots are made afresh from the keys, so the old ones can go first. */
static bool grow(struct anagrams *anagrams, const struct stop *stop, struct error *error) {
    for (size_t i = 0; !anagrams->slots && i < LENGTH_OF(anagrams->byte_hash); i++)
        anagrams->byte_hash[i] = XXH3_64bits(&(uint8_t){(uint8_t)i}, 1);
    free(anagrams->slot);
    anagrams->slots = MAX(2 * anagrams->slots, 1024);
    anagrams->slot = (uint64_t *)large_buffer_new(anagrams->slots * sizeof *anagrams->slot);
    if (!anagrams->slot)
        return fail_memory(error);
    memset(anagrams->slot, 0, anagrams->slots * sizeof *anagrams->slot);
    for (size_t start = 0, batches = 1; start < anagrams->keys.size; batches++) {
        start = insert_batch(anagrams, start);
        if (batches % BATCHES_A_CHECK == 0 && !stop_check(stop, error))
            return false;
    }
    return true;
}

bool anagrams_add(struct anagrams *anagrams, const struct word *word, bool *is_new,
                  const struct stop *stop, struct error *error) {
    if (4 * anagrams->count >= 3 * anagrams->slots && !grow(anagrams, stop, error))
        return false;
    const size_t start = anagrams->keys.size;
    uint8_t *key = buffer_extend(&anagrams->keys, KEY_ROOM_BYTES);
    if (!key)
        return fail_memory(error);
    const size_t size = (size_t)(write_key(word, key) - key);
    const uint64_t hash = hash_key(anagrams, &(const uint8_t *){key});
    *is_new = insert(anagrams, (struct bytes){key, size}, hash);
    anagrams->keys.size = start + (*is_new ? size : 0);
    anagrams->count += *is_new;
    return true;
}

size_t anagrams_prefetch(const struct anagrams *anagrams, struct bytes text) {
    uint64_t hash[BATCH_KEYS], sum = 0;
    size_t lines = 0;
    for (size_t at = 0; anagrams->slot && at < text.size && lines < BATCH_KEYS; at++) {
        if (text.data[at] > '\r') {
            sum += anagrams->byte_hash[text.data[at]];
        } else if (sum) {
            prefetch_slot(anagrams, hash[lines++] = sum);
            sum = 0;
        }
    }
    /* By now the first slots have come, and tell which keys will be compared. */
    for (size_t i = 0; i < lines; i++) {
        const uint64_t slot = *probe(anagrams, hash[i], hash[i]);
        if (slot)
            __builtin_prefetch(key_in(anagrams, slot));
    }
    return lines;
}

void anagrams_free(struct anagrams *anagrams) {
    free(anagrams->slot);
    buffer_free(&anagrams->keys);
}
