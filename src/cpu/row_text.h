/* Writes rows as text. It takes any piece, and builds the tables for the faster way. */
#ifndef CPU_ROW_TEXT_H
#define CPU_ROW_TEXT_H

#include "cpu/text_output.h"
#include "tree/rows.h"

struct row_writer {
    struct text_output *output;
    uint32_t piece_lines; /* 0 after the first row */
    /* Where each unit fits a block together with the ending, a line takes one store less. */
    bool has_line_ends;
    text_block line_end[ROW_MAX_LINES]; /* by spelling */
};

/* For the rows of one piece. It wants no more once the output is full. */
struct row_consumer row_writer_start(struct row_writer *writer, struct text_output *output,
                                     const struct piece *piece);

#endif
