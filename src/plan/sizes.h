/* Counts the selected lines and their bytes, exactly and without generating any. */
#ifndef PLAN_SIZES_H
#define PLAN_SIZES_H

#include "plan/sections.h"
#include "plan/selection.h"

struct size_row {
    uint64_t words;
    struct tally lines, text_bytes;
};

/* Large, so allocate it, zeroed: rows that are not used are then never touched. */
struct sizes {
    struct big job_lines; /* selected or not */
    struct big lines, text_bytes;
    unsigned longest_word;
    struct origin heaviest; /* the word of the section with the most selected text */
    unsigned heaviest_units;
    struct big heaviest_bytes;
    struct size_row row[WORD_MAX_UNITS + 1]; /* by word length */
};

/* Goes through all the sections, to the end of the input. With no selection, sets `job_lines`
 * alone, which is quicker. */
bool sizes_measure(struct sizes *sizes, struct sections *sections,
                   const struct selection *selection, struct error *error);

#endif
