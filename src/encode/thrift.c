/* The benchmark's decoding sweep sets the bounds here. */
#include "encode/thrift.h"

#include "encode/likeness.h"

/* With the join. A few wide letters make no difference to libzstd. */
static uint32_t usual_place_bytes(const struct piece *piece) {
    const uint32_t unit_bytes = piece_is_mostly_letters(piece)
                                    ? 1
                                    : (piece_kind_bytes(piece) + piece->kinds / 2U) / piece->kinds;
    return unit_bytes + piece->join_bytes;
}

/* An affix counts as the places that it would fill. */
static int places_of_line(const struct piece *piece) {
    const uint32_t affix_bytes = piece->prefix_bytes + piece->suffix_bytes;
    return piece->take + (int)(affix_bytes / usual_place_bytes(piece));
}

/* As in 4 letters of a Cyrillic word. Their bands are so short that copies make libzstd's frame the
 * smaller one, and then version 1.0.0 chooses it even for a chunk that is not ragged. */
static bool has_short_bands(const struct piece *piece) {
    enum { FEW_UNITS = 4 };
    return piece->take <= FEW_UNITS && !piece->prefix_bytes &&
           piece_width(piece) <= FEW_UNITS * WIDE_LETTER_BYTES + 1 &&
           !has_long_rows_of_letters(piece);
}

struct pace pace_of(const struct chunk *chunk) {
    const uint32_t lines = chunk->lines;
    struct last_word last = {0};
    uint32_t copies = 0;
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece))
        if ((chunk->has_ragged_shape || has_short_bands(piece)) && follow_words(&last, piece))
            copies += lines_of_word_before(&last, piece);
    const unsigned percent = (unsigned)(100 * (uint64_t)copies / lines);
    return (struct pace){.must_be_kept = chunk->has_ragged_shape || copies > lines / 3,
                         .copied_percent = percent};
}

/* The number of plain letters in a line that is as hard for libzstd as this piece's lines are. It
 * looks a line up by a few bytes, so places of 2 or 3 bytes are harder: 4 of them count as 5
 * letters, and 5 as 7. */
static int letters_of_line(const struct piece *piece) {
    enum { SHORT_PLACE_BYTES = 3, LEAST_FOR_WORDS = 6 };
    const uint32_t place_bytes = usual_place_bytes(piece);
    const int places = places_of_line(piece);
    if (place_bytes > SHORT_PLACE_BYTES)
        return MAX(2 * places, LEAST_FOR_WORDS);
    /* The fewer units are left over, the sooner a tail comes again. */
    const int left_over = piece->units - piece->take;
    return (place_bytes == 1 ? places : 2 * places - 3) - (left_over <= 2) - (left_over <= 1);
}

unsigned rival_matches(const struct piece *piece, struct pace pace) {
    enum { FEWEST_LETTERS = 5, MOST_LETTERS = 9, PERCENT_SAVED_BY_COPY = 62 };
    /* As measured on lists of words with --take. */
    static const unsigned by_letters[MOST_LETTERS + 1] = {
        [FEWEST_LETTERS] = 95, 122, 130, 165, 190};
    const int letters = piece->take ? letters_of_line(piece) : 0;
    const unsigned matches = by_letters[MIN(MAX(letters, FEWEST_LETTERS), MOST_LETTERS)];
    return matches - matches * pace.copied_percent * PERCENT_SAVED_BY_COPY / (100 * 100);
}

enum thrift thrift_of(const struct piece *piece, struct pace pace) {
    enum { MOST_FOR_ONE_MATCH = 95, MOST_FOR_FEWER = 140 };
    if (has_rows_of_near_copies(piece)) /* version 1.0.0 may prefer libzstd in any chunk */
        return ONE_MATCH;
    if (!pace.must_be_kept || !piece_is_whole(piece))
        return FEWEST_BITS;
    const unsigned matches = rival_matches(piece, pace);
    if (matches <= MOST_FOR_ONE_MATCH || has_long_rows_of_letters(piece))
        return ONE_MATCH;
    return matches <= MOST_FOR_FEWER || piece_is_ragged(piece) ? FEWER_MATCHES : FEWEST_BITS;
}
