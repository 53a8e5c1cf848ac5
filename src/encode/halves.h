/* Where a line's two matches can be its halves. They then have one length, which costs next to no
 * bits. But in some widths a near match of half a line is slow to decode. */
#ifndef ENCODE_HALVES_H
#define ENCODE_HALVES_H

#include "core/piece.h"

/* libzstd's decoder copies 16 bytes of a match, and then 32 at a time. From a line above that is no
 * wider than this, the second step reads what the first has just stored, and has to wait for it. */
enum { DECODER_FIRST_COPY_BYTES = 16, WIDEST_STALLING_LINE = 47 };

static inline bool stalls_decoder(uint32_t near_match_bytes, uint32_t line_bytes) {
    return near_match_bytes > DECODER_FIRST_COPY_BYTES && line_bytes <= WIDEST_STALLING_LINE;
}

/* For lines of that width in the piece. A stall takes up to a fifth more time, so it is allowed
 * only where bands are long: version 1.0.0 takes halves there too, and the lengths would be most of
 * the bits. The benchmark's decoding sweep sets the bound. */
static inline bool allows_equal_halves(const struct piece *piece, uint32_t line_bytes) {
    enum { LEAST_LINES_A_PLACE = 1200 };
    return line_bytes % 2 == 0 && (!stalls_decoder(line_bytes / 2, line_bytes) ||
                                   piece->lines / LEAST_LINES_A_PLACE >= piece->take);
}

/* Whether all of its lines may be parsed so. */
static inline bool takes_equal_halves(const struct piece *piece) {
    return allows_equal_halves(piece, piece_width(piece)) && !piece_is_ragged(piece);
}

#endif
