/* The options that decide which lines a word makes. */
#ifndef TREE_LINE_RULES_H
#define TREE_LINE_RULES_H

#include "core/word.h"

enum {
    TAKE_ALL = WORD_MAX_UNITS + 1, /* as `take_max`: up to the word's own length */
    COUNTING_MEMORY_PARTS = 8,     /* counting may take one such part of --memory */
    GRAPH_MEMORY_PARTS = 32,
    MOST_DEMANDS = 2 * OPTION_MAX_USES,
};

#define LENGTH_UNLIMITED ((int64_t)1 << 32)

/* As a demand's place: that of --require, and that of --anywhere. */
enum { SOMEWHERE = 0, ANYWHERE = WORD_MAX_UNITS + 1 };

/* A unit that --require, --place or --anywhere names. */
struct demand {
    int place; /* from 1, back from -1, or one of those above */
    struct bytes unit;
    uint32_t kind; /* in place of a unit that is empty, in the rules of a piece */
    /* How often the option has named this UNIT so far, and the index of the last time before. */
    unsigned times, earlier;
    unsigned one_of; /* from 1: the --one-of that it names, if no spelling matches; or 0 */
};

static inline bool demand_has_place(const struct demand *demand) {
    return demand->place != SOMEWHERE && demand->place != ANYWHERE;
}

static inline const char *demand_option(const struct demand *demand) {
    return demand_has_place(demand) ? "place" : demand->place == ANYWHERE ? "anywhere" : "require";
}

static inline bool refuse_two_units(int place, struct error *error) {
    return fail_usage(
        error,
        "--place: place %d is given two units; for a choice, make them spellings on one "
        "line of a --pool with --tokens",
        place);
}

/* A prefix, a join or a suffix. A suffix's text has the newline too: it is a line's *ending*. */
struct affix {
    struct bytes text;
    unsigned length; /* without that newline; 0 unless lengths are limited */
};

struct affixes {
    const struct affix *each;
    unsigned count; /* at least 1: a job with none has one that is empty */
};

enum order_rule { ANY_ORDER, IN_ORDER, BY_SWAPS };

struct line_rules {
    unsigned take_min, take_max; /* 0: all of each word's units */
    /* The readings of --starts-with. A word takes the first that gives it a line. */
    const struct phrase *start;
    unsigned starts;
    bool repeat; /* no unit runs out */
    enum order_rule order;
    unsigned max_swaps;
    struct affixes prefixes, suffixes, joins;

    const struct demand *demand;
    unsigned demands;
    const struct tree *names;  /* unless NULL, units are looked for in its text: plan/numbered.h */
    bool may_have_equivalents; /* units are Unicode text, and are not all in NFC */

    bool limits_length;
    bool length_is_bytes;
    int64_t min_length, max_length;

    size_t counting_bytes; /* the most memory that counting may take */
    size_t graph_bytes;    /* and the states of each thread's graph of counts */
};

/* Whether some arrangements of a word's units may be left out. */
static inline bool rules_filter(const struct line_rules *rules) {
    return rules->demands || rules->limits_length || rules->order != ANY_ORDER;
}

/* A word's lines with one prefix, suffix and join, and one number of units and of swaps. */
struct section {
    uint16_t prefix, suffix, join; /* indices */
    uint16_t take, swaps;
};

#endif
