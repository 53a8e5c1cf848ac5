/* The computed parse: a piece's matches, found from its shape without looking at any text.
 *
 * Take the first descent in a line: adjacent units x y with x > y. The lines that start alike up to
 * y form a band. With the pair swapped, that start belongs to an earlier band, the twin, which has
 * the same units left and so the same tails in the same order. Each line of a band is thus
 *
 *     a near match, one line back, over a window of columns that covers the pair, and
 *     a far match, from the twin, for the rest, up to the next line's window.
 *
 * Only a band's first line needs a new offset, and has to spell the pair: in literals, or as copies
 * if the units are wide. These are lines of "abcdefg", with $ for the newline, and where each byte
 * comes from: L is a literal, n is near, and F is far.
 *
 *     rank  line       bytes      far match
 *        0  abcdefg$   LLLLLLLL               lines 0 to 5 start with abcd
 *        1  abcdegf$   nnnnnLLn
 *      ...
 *       24  abdcefg$   LLLLFFFF   24 back     a band starts: the descent is d c, the twin abcd
 *       25  abdcegf$   nnnnFFFF   24 back
 *      ...
 *       29  abdcgfe$   nnnnFFFn   24 back     the next line's window takes in the newline
 *       30  abdecfg$   nnnLLFFF    6 back     a band starts: the descent is e c, the twin abdce
 *       31  abdecgf$   FnnnnFFF    6 back     the window has moved right, to cover the pair
 *
 * A far match runs on into the next line, so it is written only when that line is reached. Where
 * the width is odd, the window drifts within a band, so that most matches have one length. */
#ifndef ENCODE_BANDS_H
#define ENCODE_BANDS_H

#include "core/piece.h"
#include "zstd/blocks.h"

/* For one thread at a time. Free it with free(). */
struct band_parser;

/* NULL if memory ran out. */
struct band_parser *band_parser_new(void);

/* Feeds the writer a piece that is whole and not ragged. Gives up, with
 * false, once the literals and the nodes visited add up to more than `effort`. */
bool parse_bands(struct band_parser *parser, const struct piece *piece, uint64_t effort,
                 struct block_writer *writer);

#endif
