/* The computed parse: a piece's matches, found from its shape without looking at any text.
 *
 * Take the first descent in a line: adjacent units x y with x > y. The lines that start alike up to
 * y form a band. With the pair swapped, that start belongs to an earlier band, the twin, which has
 * the same units left and so the same tails in the same order. Each line of a band is thus
 *
 *     a near match, one line back, over a window of columns that covers the pair, and
 *     a far match, from the twin, for the rest, up to the next line's window.
 *
 * Only a band's first line needs literals and a new offset. doc/direct-encoding.md has a drawing.
 */
#ifndef ENCODE_PARSE_H
#define ENCODE_PARSE_H

#include "core/piece.h"
#include "encode/blocks.h"

/* For one thread at a time. Free it with free(). */
struct parser;

/* NULL if memory ran out. */
struct parser *parser_new(void);

/* Feeds the writer all of a piece that is not ragged. Gives up, with false, once the literals and
 * the nodes visited add up to more than `effort`. */
bool parse_piece(struct parser *parser, const struct piece *piece, uint64_t effort,
                 struct block_writer *writer);

#endif
