/* What a chunk's plan says of its two encoders, before any work is done. */
#ifndef ENCODE_ODDS_H
#define ENCODE_ODDS_H

#include "core/chunk.h"

/* Whether its pieces are large enough to pay for their own blocks, and mostly suit a parse. */
bool direct_is_worth_trying(const struct chunk *chunk);

/* Whether ruled pieces have at most a quarter of its lines. */
bool has_few_ruled_lines(const struct chunk *chunk);

/* The kinds that equal an earlier one, as they may with --keep-duplicates. */
unsigned count_equal_kinds(const struct piece *piece);

/* What libzstd will take at the least, or nearly so, if the piece has no equal kinds. */
unsigned least_bits_a_line(const struct piece *piece);

#endif
