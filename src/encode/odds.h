/* What a chunk's plan says of its two encoders, before any work is done. */
#ifndef ENCODE_ODDS_H
#define ENCODE_ODDS_H

#include "core/chunk.h"

/* Large enough to pay for their own blocks. A shuffle and a sample have none. */
bool has_large_pieces(const struct chunk *chunk);

/* Whether it has those, and they mostly suit a parse. A cheap hint, and not the choice. */
bool may_be_direct(const struct chunk *chunk);

enum verdict {
    IN_DOUBT,
    SURE_WIN,  /* the direct encoder does so well on such pieces that it needs no trial */
    SURE_LOSS, /* the pieces do not suit a parse, or libzstd's frame would decode faster; only near
                  copies are tried even so */
};

struct odds {
    enum verdict verdict;
    bool has_alike_words; /* most differ from the one before in a letter, or in digits */
    bool has_near_copies; /* either may win by far, so even a small chunk is worth a trial */
    /* Where lines have copies, or nearly so, libzstd does better than a trial shows. So the direct
     * encoder has to win as if it had this much more text. It is 0 for most chunks. */
    uint32_t handicap;
};

/* For a chunk of large pieces. `repeated_percent` is as in struct pace. */
struct odds odds_of(const struct chunk *chunk, unsigned repeated_percent);

/* What libzstd will take at the least, or nearly so, if its lines have no copies. */
unsigned least_bits_a_line(const struct piece *piece);

#endif
