/* Takes a worker's own node to a piece (pieces.h), so that it can walk the lines. */
#ifndef TREE_PIECE_READER_H
#define TREE_PIECE_READER_H

#include "tree/pieces.h"

/* For one thread, and the pieces of one pass. */
struct piece_reader;

/* NULL if memory ran out. */
struct piece_reader *piece_reader_new(const struct stop *stop);

/* Accepts NULL. */
void piece_reader_free(struct piece_reader *reader);

/* The node whose children in `span` are the piece. It lasts until the next call. One with a shape
 * is spelled with `labels`. NULL on failure. */
struct node *piece_reader_open(struct piece_reader *reader, const struct piece *piece,
                               const uint8_t *labels, struct span *span, struct error *error);

#endif
