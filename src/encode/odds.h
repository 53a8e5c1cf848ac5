/* What a chunk's plan says of its two encoders, before any work is done. */
#ifndef ENCODE_ODDS_H
#define ENCODE_ODDS_H

#include "core/chunk.h"

/* Whether its pieces are large enough to pay for their own blocks, and mostly suit a parse. */
bool direct_is_worth_trying(const struct chunk *chunk);

/* Whether ruled pieces have at most a quarter of its lines. */
bool has_few_ruled_lines(const struct chunk *chunk);

/* Where different units spell the same text, as kept duplicates do, lines are copies of others.
 * libzstd finds those even beyond a trial's reach, so the direct encoder has to beat the trial as
 * if the piece's blocks took this much more. It is 0 for most pieces. */
size_t handicap_of(const struct piece *piece, size_t block_bytes);

/* What libzstd will take at the least, or nearly so, if the piece has no handicap. */
unsigned least_bits_a_line(const struct piece *piece);

#endif
