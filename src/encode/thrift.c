#include "encode/thrift.h"

#include "encode/likeness.h"

/* The bytes of a line of so many letters, with its newline. */
enum { FIVE_LETTERS = 6, SIX_LETTERS = 7 };
enum { WIDE_LETTER_BYTES = 2 };

/* A few wide letters make no difference to libzstd, so they count as one byte here. */
static uint32_t usual_width(const struct piece *piece) {
    if (!piece->take || !piece_is_mostly_letters(piece))
        return piece_width(piece);
    return piece->prefix_bytes + piece->take + (piece->take - 1U) * piece->join_bytes +
           piece->suffix_bytes + 1U;
}

/* As in 4 letters of a Cyrillic word. */
static bool has_few_short_units(const struct piece *piece) {
    enum { FEW_UNITS = 4 };
    return piece->take <= FEW_UNITS && !piece->prefix_bytes &&
           piece_width(piece) <= FEW_UNITS * WIDE_LETTER_BYTES + 1;
}

/* Most lines then differ from one just above only in a byte or two. */
static bool has_long_rows_of_letters(const struct piece *piece) {
    enum { MANY_CHOICES = 12 };
    return piece_last_choices(piece) >= MANY_CHOICES &&
           (piece_kind_bytes(piece) <= (uint32_t)WIDE_LETTER_BYTES * piece->kinds ||
            has_alike_units(piece));
}

/* The benchmark's decoding sweep sets these bounds. */
enum thrift thrift_of(const struct piece *piece, const struct chunk *chunk) {
    if (!chunk->has_ragged_shape || !piece_is_whole(piece))
        return FEWEST_BITS;
    /* Where few units are left over, libzstd needs as few matches as with a letter less. */
    const uint32_t width = usual_width(piece) - (piece->units <= piece->take + 2);
    if (width <= FIVE_LETTERS || has_few_short_units(piece) || has_long_rows_of_letters(piece))
        return ONE_MATCH;
    return width == SIX_LETTERS || piece_is_ragged(piece) ? FEWER_MATCHES : FEWEST_BITS;
}
