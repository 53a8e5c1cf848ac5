/* The bytes that all of a piece's kinds start with, and end with: 3 and 4 of "img7.jpg" and
 * "img8.jpg". The text is the same if those belong to the prefix, the join and the suffix:
 *
 *     img7.jpg, img8.jpg\n   is   "img"  "7"  ".jpg, img"  "8"  ".jpg\n"
 *
 * The parses are given that form, in which such units are letters. */
#ifndef ENCODE_COMMON_ENDS_H
#define ENCODE_COMMON_ENDS_H

#include "core/piece.h"

/* Each kind has at least one byte more. */
struct common_ends {
    uint32_t front, back;
};

/* None, if the piece is ruled or has only one kind. */
struct common_ends common_ends_of(const struct piece *piece);

/* How many kinds have just one byte between them. */
unsigned count_letters(const struct piece *piece);

/* A piece in `scratch`, or the piece itself if it has none or is trimmed. NULL if memory ran out.
 */
const struct piece *without_common_ends(const struct piece *piece, struct buffer *scratch);

#endif
