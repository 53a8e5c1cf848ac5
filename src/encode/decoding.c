/* The benchmark's decoding sweep sets the bounds here. */
#include "encode/decoding.h"

#include "encode/halves.h"
#include "encode/sequences.h"
#include "encode/siblings.h"

/* From so many lines in a row, libzstd saves matches: in the cases that suit it best, with units
 * such as "img9" and "img10", and in others. */
enum { SHORT_ROW = 3, ROW_OF_ALIKE_UNITS = 5, LONGER_ROW = 6 };

/* From this width, what a piece or a band costs a decoder is small beside its lines. */
enum { LONG_LINE_BYTES = 64 };

/* The least that can be two matches. */
enum { SHORTEST_LINE_BYTES = 2 * MIN_MATCH };

static bool has_short_lines_of_characters(const struct piece *piece) {
    enum { SHORT_LINE_BYTES = 20, CHARACTER_BYTES = 3 };
    return piece_width(piece) <= SHORT_LINE_BYTES &&
           piece_kind_bytes(piece) <= (uint32_t)CHARACTER_BYTES * piece->kinds;
}

/* Its tables, and the first use of each unit, take a decoder as long as a hundred lines do. */
static bool is_small(const struct piece *piece) {
    return piece->lines < LARGE_PIECE_LINES && piece_width(piece) < LONG_LINE_BYTES;
}

/* In long rows of characters or alike units, libzstd needs little more than one match a line. In
 * longer lines, a second match is a smaller part of a decoder's time. */
static bool libzstd_saves_matches(const struct piece *piece) {
    enum { LONGER_LINE_BYTES = 80 };
    const int row_lines = piece_last_choices(piece);
    if (has_short_lines_of_characters(piece))
        return row_lines >= SHORT_ROW;
    if (piece_width(piece) > LONGER_LINE_BYTES)
        return false;
    if (has_alike_units(piece))
        return row_lines >= ROW_OF_ALIKE_UNITS;
    return row_lines >= LONGER_ROW && piece->join_bytes &&
           piece_kind_bytes(piece) <= 2U * piece->kinds;
}

/* As in 5 of 8 letters, where siblings cover only half of the lines. The others copy the line
 * above, and a decoder is slow to copy from under 8 bytes back. */
static bool copies_short_lines_above(const struct piece *piece, enum thrift thrift) {
    enum { FEW_CHOICES = 4 };
    return piece_width(piece) == SHORTEST_LINE_BYTES && piece_last_choices(piece) <= FEW_CHOICES &&
           !piece_never_runs_out(piece) && sibling_levels(piece, thrift) < 2;
}

/* As in 4 of 7 words of one width. In a piece of so few lines, bands are short, and each starts
 * with copies of its words. If the near match over two words stalls a decoder, larger pieces are
 * slow too. With 4 places the loss is small, and a few repeated pieces make up for it. */
static bool has_costly_bands(const struct piece *piece, struct pace pace) {
    enum { FEW_PLACES = 4, LEAST_WORD_BYTES = 3, FEW_LINES = 1000, FEW_IF_STALLING = 10000 };
    enum { PERCENT_THAT_MAKES_UP = 10 };
    if (!piece_is_whole(piece) || !piece->kinds || piece->take > FEW_PLACES ||
        piece_is_ragged(piece))
        return false;
    if (piece->take == FEW_PLACES && pace.repeated_percent >= PERCENT_THAT_MAKES_UP)
        return false;
    const uint32_t word_bytes = piece_kinds(piece)->width, width = piece_width(piece);
    if (stalls_decoder(2 * word_bytes + piece->join_bytes, width) && !takes_equal_halves(piece))
        return piece->lines < FEW_IF_STALLING;
    /* Such words are not copied, and libzstd spends matches on such a join. */
    if (word_bytes < LEAST_COPIED_BYTES && piece->join_bytes >= MIN_MATCH)
        return false;
    return word_bytes >= LEAST_WORD_BYTES && width < LONG_LINE_BYTES && piece->lines < FEW_LINES;
}

bool decodes_fast_enough(const struct piece *piece, struct pace pace) {
    enum { TOO_FEW_MATCHES = 87 }; /* for 100 lines: even ONE_MATCH cannot keep up */
    const enum thrift thrift = thrift_of(piece, pace);
    /* libzstd writes such lines mostly as literals, which decode twice as fast as one match does.
     * But with --repeat, siblings make the file hundreds of times smaller. */
    if (piece_width(piece) < SHORTEST_LINE_BYTES)
        return piece_never_runs_out(piece) && sibling_levels(piece, thrift);
    /* With suffixes, most pieces are variants, which take one match a line anyway. */
    if (piece->suffix_bytes)
        return true;
    if (pace.must_be_kept && piece_is_whole(piece) && rival_matches(piece, pace) <= TOO_FEW_MATCHES)
        return false;
    if (thrift == FEWEST_BITS)
        return !has_costly_bands(piece, pace);
    if (is_small(piece) || copies_short_lines_above(piece, thrift))
        return false;
    return sibling_levels(piece, thrift) ||
           (thrift == FEWER_MATCHES && !libzstd_saves_matches(piece));
}

bool has_short_copied_lines(const struct piece *piece) {
    return has_short_lines_of_characters(piece) && count_equal_kinds(piece);
}
