/* How far a piece's parse goes to save matches, at a cost in bits.
 *
 * A decoder's time goes mostly by the number of matches. Bands and rows take two a line, but
 * libzstd makes do with about one for short lines of letters. Ragged chunks have to decode about as
 * fast as its frames do: see "Decoding" in doc/direct-encoding.md. */
#ifndef ENCODE_THRIFT_H
#define ENCODE_THRIFT_H

#include "core/chunk.h"

enum thrift {
    FEWEST_BITS,
    FEWER_MATCHES, /* siblings are used even for short rows */
    ONE_MATCH,     /* and a line with no sibling spells out its last unit */
};

enum thrift thrift_of(const struct piece *piece, const struct chunk *chunk);

#endif
