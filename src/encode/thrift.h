/* How far a piece's parse goes to save matches, at a cost in bits.
 *
 * A decoder's time goes mostly by the number of matches. Bands and rows take two a line, but
 * libzstd makes do with about one for short lines of letters. Where version 1.0.0 uses libzstd, a
 * frame has to decode about as fast as that one does: see "Decoding" in doc/encoder-choice.md. */
#ifndef ENCODE_THRIFT_H
#define ENCODE_THRIFT_H

#include "core/chunk.h"

/* What a direct frame of a chunk has to keep up with. */
struct pace {
    bool must_be_kept; /* version 1.0.0 would give the chunk to libzstd */
    /* The lines that the word before has too, as in a sorted list. */
    unsigned copied_percent;
    /* The lines of pieces that repeat earlier ones, which libzstd would miss. Only the choice of
     * encoder counts them, so pace_of() leaves this 0. */
    unsigned repeated_percent;
};

struct pace pace_of(const struct chunk *chunk);

/* About how many matches libzstd needs for 100 lines of a whole piece. */
unsigned rival_matches(const struct piece *piece, struct pace pace);

enum thrift {
    FEWEST_BITS,
    FEWER_MATCHES, /* siblings are used even for short rows */
    ONE_MATCH,     /* and a line with no sibling spells out its last unit */
};

enum thrift thrift_of(const struct piece *piece, struct pace pace);

#endif
