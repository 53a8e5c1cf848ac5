#include "input/anagrams.h"

#include "core/hash.h"

enum {
    BATCH_KEYS = 32, /* whose waits for memory overlap */
    BATCHES_A_CHECK = 2048,
    KEY_ROOM_BYTES = WORD_MAX_BYTES + 2 * WORD_MAX_UNITS + sizeof(uint64_t),
};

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

static const uint8_t *key_at(const struct anagrams *anagrams, uint64_t place) {
    return anagrams->keys.data + place - 1;
}

/* `key` is in `keys`. Adds it, unless an equal one is there. */
static bool insert(struct anagrams *anagrams, struct bytes key, uint64_t hash) {
    struct hash_search search = {hash, hash};
    for (uint64_t place; (place = hash_index_next(&anagrams->index, &search));)
        /* An earlier key has at least as many bytes after it as this one has. */
        if (memcmp(key_at(anagrams, place), key.data, key.size) == 0)
            return false;
    hash_index_add(&anagrams->index, hash, (uint64_t)(key.data + 1 - anagrams->keys.data));
    return true;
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
        hash_index_prefetch(&anagrams->index, hash[count]);
    }
    for (size_t i = 0; i < count; i++)
        insert(anagrams, (struct bytes){key[i], (size_t)(key[i + 1] - key[i])}, hash[i]);
    return (size_t)(key[count] - anagrams->keys.data);
}

static bool grow(struct anagrams *anagrams, const struct stop *stop, struct error *error) {
    for (size_t i = 0; !anagrams->index.slots && i < LENGTH_OF(anagrams->byte_hash); i++)
        anagrams->byte_hash[i] = XXH3_64bits(&(uint8_t){(uint8_t)i}, 1);
    if (!hash_index_grow(&anagrams->index))
        return fail_memory(error);
    for (size_t start = 0, batches = 1; start < anagrams->keys.size; batches++) {
        start = insert_batch(anagrams, start);
        if (batches % BATCHES_A_CHECK == 0 && !stop_check(stop, error))
            return false;
    }
    return true;
}

bool anagrams_add(struct anagrams *anagrams, const struct word *word, bool *is_new,
                  const struct stop *stop, struct error *error) {
    if (hash_index_is_full(&anagrams->index) && !grow(anagrams, stop, error))
        return false;
    const size_t start = anagrams->keys.size;
    uint8_t *key = buffer_extend(&anagrams->keys, KEY_ROOM_BYTES);
    if (!key)
        return fail_memory(error);
    const size_t size = (size_t)(write_key(word, key) - key);
    const uint64_t hash = hash_key(anagrams, &(const uint8_t *){key});
    *is_new = insert(anagrams, (struct bytes){key, size}, hash);
    anagrams->keys.size = start + (*is_new ? size : 0);
    return true;
}

size_t anagrams_prefetch(const struct anagrams *anagrams, struct bytes text) {
    uint64_t hash[BATCH_KEYS], sum = 0;
    size_t lines = 0;
    for (size_t at = 0; anagrams->index.slots && at < text.size && lines < BATCH_KEYS; at++) {
        if (text.data[at] > '\r') {
            sum += anagrams->byte_hash[text.data[at]];
        } else if (sum) {
            hash_index_prefetch(&anagrams->index, hash[lines++] = sum);
            sum = 0;
        }
    }
    /* By now the first slots have come, and tell which keys will be compared. */
    for (size_t i = 0; i < lines; i++) {
        const uint64_t place =
            hash_index_next(&anagrams->index, &(struct hash_search){hash[i], hash[i]});
        if (place)
            __builtin_prefetch(key_at(anagrams, place));
    }
    return lines;
}

void anagrams_free(struct anagrams *anagrams) {
    hash_index_free(&anagrams->index);
    buffer_free(&anagrams->keys);
}
