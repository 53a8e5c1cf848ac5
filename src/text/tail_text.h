/* Writes a row of tails (tree/tails.h): each is a copy of the row's start, and one of the tail. */
#ifndef TEXT_TAIL_TEXT_H
#define TEXT_TAIL_TEXT_H

#include "text/text_output.h"
#include "tree/row.h"

void write_tails(struct text_output *output, const struct row *row);

#endif
