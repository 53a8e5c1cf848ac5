/* Signs in a plan that lines are copies of others, or nearly so. libzstd finds such copies, and the
 * parses do not, since they see only shapes. */
#ifndef ENCODE_LIKENESS_H
#define ENCODE_LIKENESS_H

#include "core/piece.h"

/* How many kinds are spelled just as an earlier one is, as kept duplicates are. */
unsigned count_equal_kinds(const struct piece *piece);

/* With no join, "a" and "b" spell "ab". That matters where a few units come again and again. */
bool has_compound_kinds(const struct piece *piece);

/* Whether most units differ from the one before only in a last ASCII letter, as numbers do. */
bool has_alike_units(const struct piece *piece);

/* Starts as zeros. */
struct last_word {
    uint64_t odd_letters; /* a bit for each that it has an odd number of */
    uint64_t
        exchanged; /* if it differs from the word before it in one letter or in digits: those */
    bool exists, is_alike;
};

/* Whether the piece's word seems to differ from the one before in one letter, or in digits, as
 * "secret10" does from "secret9". Ask of each of a chunk's pieces in turn. */
bool is_like_last_word(const struct piece *piece, struct last_word *last);

#endif
