#include "encode/thrift.h"

#include "encode/likeness.h"
#include "encode/siblings.h"

/* The widths of such lines, with their newline. */
enum { FIVE_LETTERS = 6, SIX_LETTERS = 7, FOUR_WIDE_LETTERS = 9 };

/* A few wide letters make no difference to libzstd, so they count as one byte here. */
static uint32_t usual_width(const struct piece *piece) {
    if (!piece->take || !piece_is_mostly_letters(piece))
        return piece_width(piece);
    return piece->prefix_bytes + piece->take + (piece->take - 1U) * piece->join_bytes +
           piece->suffix_bytes + 1U;
}

static bool has_few_short_units(const struct piece *piece) {
    return piece->take <= 4 && !piece->prefix_bytes && piece_width(piece) <= FOUR_WIDE_LETTERS;
}

/* Most lines then differ from one just above only in a byte. */
static bool has_long_rows_of_letters(const struct piece *piece) {
    return piece_last_choices(piece) >= LONG_ROW_LINES &&
           (piece_is_mostly_letters(piece) || has_alike_units(piece));
}

bool chunk_needs_thrift(const struct chunk *chunk) {
    const struct piece *piece = chunk->ragged ? chunk_first(chunk) : NULL;
    while (piece && !(piece_is_whole(piece) && piece_is_ragged(piece)))
        piece = chunk_after(chunk, piece);
    return piece != NULL;
}

/* The benchmark's decoding sweep sets these bounds. */
enum thrift thrift_of(const struct piece *piece, bool chunk_needs_thrift) {
    if (!chunk_needs_thrift || !piece_is_whole(piece))
        return FEWEST_BITS;
    /* Where few units are left over, libzstd needs as few matches as with a letter less. */
    const uint32_t width = usual_width(piece) - (piece->units <= piece->take + 2);
    if (width <= FIVE_LETTERS || has_few_short_units(piece) || has_long_rows_of_letters(piece))
        return ONE_MATCH;
    return width == SIX_LETTERS || piece_is_ragged(piece) ? FEWER_MATCHES : FEWEST_BITS;
}
