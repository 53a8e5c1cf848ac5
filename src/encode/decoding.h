/* Which pieces would decode more slowly than libzstd's frames of them, even with thrift.
 * "Decoding" in doc/encoder-choice.md has the limit. */
#ifndef ENCODE_DECODING_H
#define ENCODE_DECODING_H

#include "encode/likeness.h"
#include "encode/thrift.h"

enum { LARGE_PIECE_LINES = 1500 };

bool decodes_fast_enough(const struct piece *piece, struct pace pace);

/* Kept duplicates make such lines, which libzstd copies several at a time. */
bool has_short_copied_lines(const struct piece *piece);

#endif
