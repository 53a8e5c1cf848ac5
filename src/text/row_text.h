/* Writes rows as text. It takes any piece, and builds the tables for the faster way. */
#ifndef TEXT_ROW_TEXT_H
#define TEXT_ROW_TEXT_H

#include "text/tail_text.h"
#include "tree/walker.h"

/* How the rest of a line is written, after its start. */
enum line_style {
    UNIT_THEN_ENDING,
    LINE_END, /* where each unit fits a block together with the ending */
    COUPLE,   /* its first spelling with the join, and then its second with the ending */
};

/* A spelling, and the join after it. */
struct joined_spelling {
    text_block text;
    size_t size;
};

struct row_writer {
    struct tail_tables tail_tables;
    struct text_output *output;
    uint32_t piece_lines; /* 0 after the first row */
    enum line_style style;
    text_block line_end[ROW_MAX_LINES]; /* by spelling, as is the next */
    struct joined_spelling joined[FEW_SPELLINGS];
};

/* For the rows of one piece. It wants no more once the output is full. */
struct row_consumer row_writer_start(struct row_writer *writer, struct text_output *output,
                                     const struct piece *piece);

#endif
