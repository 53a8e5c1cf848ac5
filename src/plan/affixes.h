/* A word has sections for each *pair* of a prefix and a suffix, and there may be a million pairs.
 * But those whose lengths add up to the same leave the same units between them. They are a *class*,
 * and a word is counted once for each. If no length is limited, there is only one. */
#ifndef PLAN_AFFIXES_H
#define PLAN_AFFIXES_H

#include "tree/counter.h"

/* Pairs are numbered in the order of their lines. */
static inline uint32_t affix_pairs(const struct line_rules *rules) {
    return rules->prefixes.count * rules->suffixes.count;
}

/* Some pairs of one class. */
struct pair_count {
    uint64_t pairs;
    uint64_t extra_bytes; /* of their affixes, beyond as many of the class's narrowest pair */
};

struct affix_class {
    unsigned prefix, suffix; /* its narrowest pair, which stands for it */
    unsigned most_extra_bytes;
    struct pair_count all;
};

/* For treating one section as a class is treated. */
static const struct affix_class one_pair = {.all.pairs = 1};

/* Adds the size of so many pairs' lines, given that of the narrowest's. */
static inline void add_for_pairs(struct amount *sum, const struct amount *of_narrowest,
                                 struct pair_count count) {
    big_add_scaled(&sum->lines, &of_narrowest->lines, count.pairs);
    big_add_scaled(&sum->bytes, &of_narrowest->bytes, count.pairs);
    big_add_scaled(&sum->bytes, &of_narrowest->lines, count.extra_bytes);
}

enum { MOST_AFFIX_LENGTHS = AFFIX_MAX_BYTES + 1, MOST_AFFIX_CLASSES = 2 * AFFIX_MAX_BYTES + 1 };

/* The prefixes, or the suffixes, by their different lengths. */
struct affix_side {
    unsigned lengths;
    uint16_t length[MOST_AFFIX_LENGTHS];
    uint16_t length_number[OPTION_MAX_USES]; /* by affix */
    struct affix_count {
        uint32_t affixes, bytes;
    } * before; /* by affix, up to one past the last, and by the number of a length */
};

struct affix_classes {
    const struct line_rules *rules;
    unsigned count;
    struct affix_class class[MOST_AFFIX_CLASSES];
    uint16_t class_of_length[MOST_AFFIX_CLASSES]; /* from 1 */
    struct affix_side prefixes, suffixes;
    struct amount *amount; /* by class: the caller's to fill, with a word's narrowest pair */
};

/* Borrows the rules. NULL if memory ran out. */
struct affix_classes *affix_classes_new(const struct line_rules *rules);

/* Accepts NULL. */
void affix_classes_free(struct affix_classes *classes);

/* The size of that word's lines before a pair, which may be one past the last. */
void amount_before_pair(const struct affix_classes *classes, uint32_t pair, struct amount *before);

#endif
