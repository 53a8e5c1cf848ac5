/* Words made to order, each with the text that the reference gives for it. */
#ifndef TESTS_CASES_H
#define TESTS_CASES_H

#include "core/chunk.h"
#include "tap.h"

/* A prefix, then every arrangement of `take` units, then a suffix. */
struct piece_case {
    const char *units[REFERENCE_MAX_UNITS];
    size_t count, take;
    size_t prefix_bytes, suffix_bytes;
    struct {
        size_t first, end;
    } changed; /* bytes of the prefix, or past it of the suffix, that differ from the usual ones */
    const char *join;
    bool keep_duplicates;
    char storage[WORD_MAX_BYTES + REFERENCE_MAX_UNITS];
    size_t stored;
};

/* Adds `copies` of a unit that is `width` times one letter. */
void case_add(struct piece_case *test, char letter, size_t width, size_t copies);

/* Makes its units start alike, and end alike, for so many bytes. Each keeps one of its own. */
void case_share_ends(struct piece_case *test, size_t front, size_t back);

/* Bit i of `pattern` says that letter i + 1 repeats letter i. */
void case_of_pattern(struct piece_case *test, size_t letters, unsigned pattern);

/* Wide units, long affixes, joins, repeats and takes, in at most `most_bytes` of text. */
void case_at_random(struct piece_case *test, bool allow_ragged, size_t most_bytes);

/* Mostly letters, with many kinds or many of each, and short lines. */
void case_of_many_letters(struct piece_case *test, size_t most_bytes);

void case_describe(const struct piece_case *test);

/* Appends the case to a chunk, which may be NULL, and its text to `expected`. Free with free(). */
struct chunk *case_append(struct chunk *chunk, const struct piece_case *test,
                          struct text *expected);

#endif
