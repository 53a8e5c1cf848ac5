/* Walks any piece as rows, by the quickest way that each of its nodes allows. */
#ifndef TREE_WALKER_H
#define TREE_WALKER_H

#include "tree/row.h"

/* For one thread, and the pieces of one pass. */
struct row_walker;

/* NULL if memory ran out. */
struct row_walker *row_walker_new(const struct stop *stop);

/* Accepts NULL. */
void row_walker_free(struct row_walker *walker);

/* A piece with a shape is spelled with `labels`, and must have a unit to place. A plain one cannot
 * fail. */
bool row_walk(struct row_walker *walker, const struct piece *piece, const uint8_t *labels,
              struct row_consumer consumer, struct error *error);

/* During a walk: whether the piece has rules that may leave rows short, and is small or ordered. */
bool walker_has_short_rows(const struct row_walker *walker);

/* For a consumer that is offered a node: makes the row all of that node's lines, which may be none.
 * False if they are too many. */
bool walker_fill_row_with_tails(struct row_walker *walker);

#endif
