/* A word, reduced to what its permutations depend on: its distinct units, in order and counted. */
#ifndef CORE_WORD_H
#define CORE_WORD_H

#include "core/bounds.h"
#include "core/bytes.h"
#include "core/error.h"

/* One distinct unit. */
struct kind {
    uint16_t count;
    uint16_t width; /* in bytes */
};

/* The size of the text that has each kind once. */
static inline size_t kinds_text_bytes(const struct kind *kind, unsigned kinds) {
    size_t bytes = 0;
    for (unsigned k = 0; k < kinds; k++)
        bytes += kind[k].width;
    return bytes;
}

/* Where a word came from, for messages. */
struct origin {
    const char *list;
    uint64_t line; /* from 1; 0 for a word that was given by itself */
};

/* Writes "list:line", or just the name of a word that was given alone, and returns `out`. */
const char *origin_text(struct origin origin, char *out, size_t capacity);

/* One way to write a kind. Only the kinds of a pool can have several. */
struct spelling {
    uint32_t start; /* of its bytes, in the word's text */
    uint32_t kind;
    uint16_t width, length; /* in bytes, and as --min-length counts */
};

/* The units of a word that was made from a whole list, and can be far larger than a line. */
struct pool {
    unsigned spellings;
    struct spelling *spelling; /* in the order of the lines */
    /* In the order of their first spellings, whose widths they have. Counts stop at WORD_MAX_UNITS,
     * since no line can use more. */
    struct kind *kind;
    uint8_t *text; /* with VECTOR_SLACK after it */

    /* For naming its units. */
    uint32_t *spellings_of_kind; /* NULL if each has one */
    uint32_t *kind_of_one_of;
    unsigned one_ofs;
};

struct word {
    unsigned units, kinds;
    struct origin origin;
    const struct pool *pool; /* unless NULL, it stands in for the two arrays */
    struct kind kind[WORD_MAX_UNITS];
    uint8_t text[WORD_MAX_BYTES + VECTOR_SLACK]; /* each kind's bytes once, in order */
};

/* The length that --min-length and --max-length go by: code points, or else bytes. */
static inline size_t text_length(struct bytes text, bool in_bytes) {
    size_t length = text.size;
    for (size_t i = 0; !in_bytes && i < text.size; i++)
        length -= (text.data[i] & 0xC0) == 0x80;
    return length;
}

/* Units in the order written. */
struct phrase {
    unsigned units;
    struct bytes unit[WORD_MAX_UNITS];
    uint8_t text[WORD_MAX_BYTES];
};

/* What comes of asking a source for its next item. */
enum pull {
    PULL_ITEM,
    PULL_WAITING, /* nothing yet, and the next pull may block: a good moment to flush */
    PULL_END,
    PULL_FAILED,
};

/* Hands out words, each of which lasts until the next pull. */
struct word_source {
    enum pull (*pull)(void *self, const struct word **word, struct error *error);
    void *self;
};

#endif
