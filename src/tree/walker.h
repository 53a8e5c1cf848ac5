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

/* A plain piece is spelled with `labels`, and must have a unit to place. Only a ruled one can
 * fail. */
bool row_walk(struct row_walker *walker, const struct piece *piece, const uint8_t *labels,
              struct row_consumer consumer, struct error *error);

#endif
