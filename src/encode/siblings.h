/* The parse for lines of many letters, which take one match each in place of two.
 *
 * A letter is here a unit of one byte, in a bare piece. The tails that follow it follow its earlier
 * siblings too, but for those that use the sibling up. So a line is that letter, and a copy from
 * the latest sibling that has its tail.
 *
 *     below b       below c       below d
 *     b a c         c a b         d[a b]     from c
 *     b a d         c a d         d[a c]     from b, since c has no such line
 *     b a e         c a e         d[a e]     from c
 *
 * The letter is a literal, and a block whose literals are all alike stores just one. */
#ifndef ENCODE_SIBLINGS_H
#define ENCODE_SIBLINGS_H

#include "encode/cover.h"

enum {
    MOST_SIBLINGS = 8,
    SIBLING_LEVELS = 16,
    LEAST_LINES_A_BLOCK = 120, /* to repay its headers and tables */
};

/* A letter's rows in the history, and how far the search in them has come. */
struct sibling {
    uint32_t kind;
    uint32_t units; /* of that kind, that its parent has left */
    uint32_t row, end_row;
    uint32_t line, position; /* within that row, and in the piece's text */
};

/* The children of one node on the row's path. */
struct family {
    uint32_t child, first_row; /* the one on the path */
    bool child_is_remembered;  /* the history still has all of its rows */
    unsigned earlier_letters;
    struct sibling earlier[MOST_SIBLINGS]; /* the latest first */
};

struct siblings {
    const struct piece *piece;
    unsigned levels; /* as sibling_levels() gives them */
    unsigned level;  /* at which the last row's letter is; `levels` if it has none */
    struct family family[SIBLING_LEVELS];
    struct sibling source[MOST_SIBLINGS]; /* for that letter */
    unsigned sources;
    unsigned sources_at_row; /* most rows need only the first, so the others are moved on demand */
};

/* At so many levels, a letter has enough lines for a block. 0 if the piece does not suit. */
unsigned sibling_levels(const struct piece *piece);

void siblings_start(struct siblings *siblings, const struct piece *piece);

/* Call it after each history_add(), if there are `levels`. Returns whether every line of the row
 * has a source. */
bool siblings_follow(struct siblings *siblings, const struct history *history,
                     const struct row *row, unsigned fork_level);

/* Whether the last row is below a letter that is copied from its siblings. A few rows there may
 * lack sources, and those go in the same block as the others. */
static inline bool siblings_have_letter(const struct siblings *siblings) {
    return siblings->level < siblings->levels;
}

/* Lines are the letter at `level` of their path, and a copy of all else from `offset` back. */
struct letter_copy {
    unsigned level;
    uint32_t offset;
};

/* Covers so many of the row's lines. The first repeats `shared` columns of the one before. */
void cover_with_letter(struct cover *cover, struct letter_copy copy, const uint32_t *unit,
                       uint32_t count, uint32_t shared);

/* Covers a row whose lines all have sources. The first has `shared` columns in common with the line
 * before. */
void siblings_add_row(struct siblings *siblings, const struct history *history, struct cover *cover,
                      uint32_t shared);

#endif
