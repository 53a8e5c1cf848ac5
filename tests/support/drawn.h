/* The list and options of a trial, which its drawing, its reference and its job all read. */
#ifndef TESTS_DRAWN_H
#define TESTS_DRAWN_H

#include "trial.h"

#include <string.h>

enum {
    MOST_WORDS = 4,
    MOST_LETTERS = 7,
    MOST_TAKE = 9,
    MOST_ITEMS = 1300,
    MOST_DEMANDS = 4,
    MOST_AFFIXES = 5,
    PLACE_ANYWHERE = 1000,
    NAME_BYTES = 24,
};

/* A word's units, or a pool's spellings, as they are written. Items of one line share `line`. */
struct written {
    size_t items, lines;
    struct item {
        const char *text;
        size_t line;
    } item[MOST_ITEMS];
};

struct affixes {
    size_t count;
    const char *text[MOST_AFFIXES];
};

struct drawn_options {
    struct written word[MOST_WORDS];
    size_t words;
    char names[MOST_ITEMS][NAME_BYTES];

    const char *separator; /* NULL: characters, or whole lines of a pool */
    struct affixes joins;  /* none: the default */
    bool pool, repeat, keep_order, keep_duplicates, skip_anagrams;
    bool in_order, by_swaps;
    size_t max_swaps;
    size_t take_min, take_max; /* 0: not given, and no end */
    size_t start_units;        /* of the first word, for --starts-with */
    struct affixes prefixes, suffixes;
    size_t demands;
    struct {
        int place; /* 0: --require, and PLACE_ANYWHERE: --anywhere */
        const char *unit;
    } demand[MOST_DEMANDS];
    size_t min_length, max_length; /* 0: not given */
};

extern struct drawn_options drawn;

/* Fills `drawn`. */
void draw_job(enum trial_size size);

/* Fills in the trial's lines and phrases, from `drawn`. */
void list_lines(struct trial *trial);

static inline const char *word_join(void) {
    return drawn.separator ? drawn.separator : "";
}

static inline void add_string(struct text *text, const char *string) {
    text_add(text, string, strlen(string));
}

static inline size_t last_take(const struct written *word) {
    const bool may_pass_length = drawn.repeat || drawn.take_max < word->lines;
    return drawn.take_max && may_pass_length ? drawn.take_max : word->lines;
}

static inline bool one_in(uint64_t count) {
    return random_below(count) == 0;
}

#endif
