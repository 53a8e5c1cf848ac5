/* Writes rows as text. It takes any piece, and builds the tables for the faster way. */
#ifndef CPU_ROW_TEXT_H
#define CPU_ROW_TEXT_H

#include "cpu/text_output.h"
#include "tree/rows.h"

/* A row_consumer's `take`, for a struct text_output. It wants no more once that is full. */
bool write_row(void *output, const struct row *row);

#endif
