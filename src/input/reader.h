/* One pass over a job's lists, handing out the words that its rules let through. */
#ifndef INPUT_READER_H
#define INPUT_READER_H

#include "core/hash.h"
#include "core/word.h"
#include "input/pool.h"
#include "input/units.h"

/* ---- What a word is known by. Files hold the hash of their words' keys, so a key must be the same
 * on every machine and in every release (doc/file-format.md). */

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

/* ---- The reader */

struct reader_setup {
    struct list *lists;
    size_t list_count;
    const struct input_rules *rules;
    struct pool_builder *pool; /* with --pool: it gets the lines, and no word is handed out */
    const struct stop *stop;
    struct oddity_log *oddities; /* gets each note as soon as its cause is met */
    bool again;                  /* another pass will follow, so spool pipes */
    bool announce_waits;         /* return PULL_WAITING before a read that may block */
};

/* What a pass has met so far. */
struct input_report {
    uint64_t words;                                       /* handed out, or put in the pool */
    uint64_t wrong_length, anagrams, bad_lines, comments; /* left out */

    struct error first_bad;
};

struct reader;

/* NULL if memory ran out. */
struct reader *reader_new(const struct reader_setup *setup);
void reader_free(struct reader *reader);

struct word_source reader_source(struct reader *reader);

/* Reads whatever is left. */
bool reader_drain(struct reader *reader, struct error *error);

const struct input_report *reader_report(const struct reader *reader);

/* Of the words handed out so far. */
struct words_hash reader_hash(struct reader *reader);

#endif
