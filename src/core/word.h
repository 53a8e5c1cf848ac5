/* A word, reduced to what its permutations depend on: its distinct units, sorted and counted. */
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

/* Where a word came from, for messages. */
struct origin {
    const char *list;
    uint64_t line; /* from 1; 0 for a word that was given by itself */
};

struct word {
    unsigned units, kinds;
    struct origin origin;
    struct kind kind[WORD_MAX_UNITS];
    uint8_t text[WORD_MAX_BYTES]; /* each kind's bytes once, in order */
};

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
