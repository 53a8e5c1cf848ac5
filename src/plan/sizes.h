/* Counts the selected lines and their bytes, exactly and without generating any. */
#ifndef PLAN_SIZES_H
#define PLAN_SIZES_H

#include "plan/sections.h"
#include "plan/selection.h"

/* What the words of one length, or a pool's lines of one take, add to the selection. */
struct size_row {
    uint64_t words;
    struct tally lines, text_bytes;
};

/* Large, so allocate it, zeroed: rows that are not used are then never touched. */
struct sizes {
    struct big lines, text_bytes;
    uint64_t sampled_lines; /* that have been measured so far */
    bool is_scaled;         /* by sizes_scale(), so the rows are estimates */
    unsigned longest_word;  /* the last row that has selected lines */

    /* The word with the most selected text. */
    struct origin heaviest;
    unsigned heaviest_units;
    struct big heaviest_bytes;

    struct size_row row[WORD_MAX_UNITS + 1]; /* by section_row() */
};

/* Goes through all the sections, to the end of the input. */
bool sizes_measure(struct sizes *sizes, struct sections *sections,
                   const struct selection *selection, struct error *error);

/* Estimates the sizes of so many lines, drawn at random from those that were measured. The total is
 * exact if they all have one size. */
void sizes_scale(struct sizes *sizes, const struct big *lines);

/* After sizes_measure(). */
static inline const struct big *row_lines(const struct size_row *row) {
    return &row->lines.carried;
}

static inline const struct big *row_text_bytes(const struct size_row *row) {
    return &row->text_bytes.carried;
}

#endif
