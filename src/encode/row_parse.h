/* The computed parse for ragged lines, and all else that bands do not suit. It goes a row at a
 * time, and hands the rows that suit them to siblings.h. Where rows are short, it takes whole nodes
 * that have twins (twins.h) as if each were a row.
 *
 * A row's source (history.h) differs from it in a few columns of the lines' start. As in a band of
 * bands.h, each line is a near match, from the line before, over a window that covers those
 * columns, and a far match, from the source, up to the next line's window. The far offset stays as
 * it is while both rows have the same units; the near one is the last line's width.
 *
 *     the source        the row
 *     ash elm fig$      ash oak elm$      the source has no elm, which comes from its last use
 *     ash elm oak$      ash oak fig$      the far match starts
 *     ash elm tulip$    ash oak tulip$    the source's oak is passed, so the far offset changes
 *     ash elm up$       ash oak up$       far: "tulip$ash ", near: "oak ", far: "up$" */
#ifndef ENCODE_ROW_PARSE_H
#define ENCODE_ROW_PARSE_H

#include "tree/walker.h"
#include "zstd/blocks.h"

/* For one thread at a time, and the pieces of one pass. */
struct row_parser;

/* Borrows the walker. NULL if memory ran out. */
struct row_parser *row_parser_new(struct row_walker *walker);

/* Accepts NULL. */
void row_parser_free(struct row_parser *parser);

enum parse_result { PARSED, PARSE_GAVE_UP, PARSE_FAILED };

/* Feeds the writer a piece that has a unit to place. It gives up on a piece that is too deep, or
 * that it would have to look at more than `most_rows` of. */
enum parse_result parse_rows(struct row_parser *parser, const struct piece *piece,
                             uint32_t most_rows, struct block_writer *writer, struct error *error);

/* A span has no labels of its own. This gives the byte for one that the last parse wrote. */
uint8_t row_parser_label(const struct row_parser *parser, uint32_t label);

#endif
