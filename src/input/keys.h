/* What a word is known by. Files hold the hash of their words' keys, so a key must be the same on
 * every machine and in every release (doc/file-format.md). */
#ifndef INPUT_KEYS_H
#define INPUT_KEYS_H

#include "core/hash.h"
#include "core/word.h"

enum { KEY_MAX_BYTES = WORD_MAX_UNITS * sizeof(struct kind) + WORD_MAX_BYTES + 1 };

/* A hash of words, in order. */
struct words_hash {
    uint8_t bytes[16];
};

/* For a word that is no pool. */
static inline struct bytes key_write(const struct word *word, uint8_t out[KEY_MAX_BYTES]) {
    uint8_t *end = out;
    size_t text_bytes = 0;
    for (unsigned k = 0; k < word->kinds; k++) {
        end = put_le(end, word->kind[k].count | (uint32_t)word->kind[k].width << 16, 4);
        text_bytes += word->kind[k].width;
    }
    end = put_bytes(end, (struct bytes){word->text, text_bytes});
    *end++ = '\n';
    return (struct bytes){out, (size_t)(end - out)};
}

struct words_hash keys_digest(const XXH3_state_t *state);

struct words_hash keys_hash_pool(const struct pool *pool);

#endif
