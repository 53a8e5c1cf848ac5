/* The options that decide how lists become words. */
#ifndef INPUT_INPUT_RULES_H
#define INPUT_INPUT_RULES_H

#include "core/bytes.h"

struct input_rules {
    bool bytes, tokens, verbatim;
    bool pool;              /* all the lines together are one word */
    bool has_one_of;        /* some list is one unit of that pool */
    bool cases;             /* each of its spellings comes in three more */
    struct bytes separator; /* empty: tokens are split at blanks */
    const char *encoding;   /* NULL: UTF-8 */
    struct bytes comments;  /* the starts of lines to pass over, each ended by LF */
    size_t window_bytes;    /* the most memory for the window of a zstd list */
    size_t pool_bytes;      /* and for a pool */
    uint64_t min_units, max_units;
    bool keep_duplicates; /* makes each unit a kind of its own */
    bool keep_order;      /* leaves the kinds in the order in which they first come */
    bool skip_anagrams, skip_bad_lines;
};

/* Whether the units are tokens or lines, and not characters or bytes. */
static inline bool rules_keep_units_whole(const struct input_rules *rules) {
    return rules->tokens || rules->pool;
}

/* Whether a unit may have several spellings. */
static inline bool rules_give_spellings(const struct input_rules *rules) {
    return rules->pool && (rules->tokens || rules->has_one_of || rules->cases);
}

static inline struct input_rules rules_for_one_of(const struct input_rules *rules) {
    struct input_rules whole_lines = *rules;
    whole_lines.tokens = false;
    whole_lines.separator.size = 0;
    return whole_lines;
}

static inline bool is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t';
}

static inline struct bytes trim_blanks(struct bytes text) {
    while (text.size && is_blank(text.data[0]))
        text = bytes_after(text, 1);
    while (text.size && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

#endif
