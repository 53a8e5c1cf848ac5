/* The options that decide which lines a word makes. */
#ifndef TREE_LINE_RULES_H
#define TREE_LINE_RULES_H

#include "core/word.h"

enum {
    TAKE_ALL = WORD_MAX_UNITS + 1, /* as `take_max`: up to the word's own length */
    ANYWHERE = 0,
    COUNTING_MEMORY_PARTS = 8, /* counting may take one such part of --memory */
    GRAPH_MEMORY_PARTS = 32,
    MOST_DEMANDS = 2 * OPTION_MAX_USES,
};

#define LENGTH_UNLIMITED ((int64_t)1 << 32)

/* A unit that every line must hold: from --require, or from --place. */
struct demand {
    int place; /* from 1, back from -1, or ANYWHERE */
    struct bytes unit;
    uint32_t kind; /* in place of a unit that is empty, in the rules of a piece */
};

static inline bool refuse_two_units(int place, struct error *error) {
    return fail_usage(
        error,
        "--place: place %d is given two units; for a choice, make them spellings on one "
        "line of a --pool with --tokens",
        place);
}

struct affixes {
    const struct bytes *text;
    unsigned count; /* at least 1: a job with none has one that is empty */
};

struct line_rules {
    unsigned take_min, take_max; /* 0: all of each word's units */
    struct bytes join;
    /* The readings of --starts-with. A word takes the first that gives it a line. */
    const struct phrase *start;
    unsigned starts;
    bool repeat; /* no unit runs out */
    struct affixes prefixes, suffixes;

    const struct demand *demand;
    unsigned demands;
    bool may_have_equivalents; /* units are Unicode text, and are not all in NFC */

    bool limits_length;
    bool length_is_bytes;
    int64_t min_length, max_length;

    size_t counting_bytes; /* the most memory that counting may take */
    size_t graph_bytes;    /* and the states of each thread's graph of counts */
};

/* The length of a text, if any is limited; and otherwise 0. */
static inline int64_t limited_length(const struct line_rules *rules, struct bytes text) {
    return rules->limits_length ? (int64_t)text_length(text, rules->length_is_bytes) : 0;
}

/* Whether some arrangements of a word's units may be left out. */
static inline bool rules_filter(const struct line_rules *rules) {
    return rules->demands || rules->limits_length;
}

/* A word's lines with one prefix, one suffix and one number of units. */
struct section {
    unsigned prefix, suffix; /* indices */
    unsigned take;
};

#endif
