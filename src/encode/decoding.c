/* The benchmark's decoding sweep sets the bounds here. */
#include "encode/decoding.h"

#include "encode/sequences.h"
#include "encode/siblings.h"

/* From so many lines in a row, libzstd saves matches: in the cases that suit it best, and in
 * others. */
enum { SHORT_ROW = 3, LONGER_ROW = 6 };

static bool has_short_lines_of_characters(const struct piece *piece) {
    enum { SHORT_LINE_BYTES = 20, CHARACTER_BYTES = 3 };
    return piece_width(piece) <= SHORT_LINE_BYTES &&
           piece_kind_bytes(piece) <= (uint32_t)CHARACTER_BYTES * piece->kinds;
}

/* Its tables, and the first use of each unit, take a decoder as long as a hundred lines do. */
static bool is_small(const struct piece *piece) {
    enum { LONG_LINE_BYTES = 64 };
    return piece->lines < LARGE_PIECE_LINES && piece_width(piece) < LONG_LINE_BYTES;
}

/* In long rows of characters, libzstd needs little more than one match a line. In longer lines, a
 * second match is a smaller part of a decoder's time. */
static bool libzstd_saves_matches(const struct piece *piece) {
    enum { LONGER_LINE_BYTES = 80 };
    const int row_lines = piece_last_choices(piece);
    if (has_short_lines_of_characters(piece))
        return row_lines >= SHORT_ROW;
    return row_lines >= LONGER_ROW && piece_width(piece) <= LONGER_LINE_BYTES &&
           piece->join_bytes && piece_kind_bytes(piece) <= 2U * piece->kinds;
}

/* As of "img3.jpg" and "img4.jpg", for which libzstd mostly spells one byte and copies the rest. */
static bool has_rows_of_near_copies(const struct piece *piece) {
    enum { WIDE_PLACE_BYTES = 8 };
    return piece_is_whole(piece) && piece_last_choices(piece) >= SHORT_ROW &&
           piece_kinds(piece)->width + piece->join_bytes >= WIDE_PLACE_BYTES &&
           differ_in_one_byte(piece) && has_alike_units(piece);
}

bool decodes_fast_enough(const struct piece *piece, enum thrift thrift) {
    /* libzstd writes such lines mostly as literals, which decode twice as fast as one match does.
     * But with --repeat, siblings make the file hundreds of times smaller. */
    if (piece_width(piece) < 2 * MIN_MATCH)
        return piece_never_runs_out(piece) && sibling_levels(piece, thrift);
    /* With suffixes, most pieces are variants, which take one match a line anyway. */
    if (piece->suffix_bytes || sibling_levels(piece, thrift))
        return true;
    if (thrift == FEWEST_BITS)
        return !has_rows_of_near_copies(piece);
    return thrift != ONE_MATCH && !is_small(piece) && !libzstd_saves_matches(piece);
}

uint32_t count_short_copied_lines(const struct piece *piece, enum thrift thrift,
                                  const struct last_word *last) {
    if (has_short_lines_of_characters(piece) && count_equal_kinds(piece))
        return piece->lines;
    return thrift == ONE_MATCH ? lines_of_word_before(last, piece) : 0;
}
