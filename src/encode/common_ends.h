/* The bytes that all of a piece's kinds start with, and end with: 3 and 4 of "img7.jpg" and
 * "img8.jpg". The text is the same if those belong to the prefix, the join and the suffix:
 *
 *     img7.jpg, img8.jpg\n   is   "img"  "7"  ".jpg, img"  "8"  ".jpg\n"
 *
 * That is the *bare* piece, in which such units are letters. Its join and affixes may be longer
 * than a job's can be, though its lines are not. Bands, rows and siblings parse a whole piece bare.
 */
#ifndef ENCODE_COMMON_ENDS_H
#define ENCODE_COMMON_ENDS_H

#include "core/piece.h"

/* A piece in `scratch`, or the piece itself if it has none or is trimmed. NULL if memory ran out.
 */
const struct piece *without_common_ends(const struct piece *piece, struct buffer *scratch);

#endif
