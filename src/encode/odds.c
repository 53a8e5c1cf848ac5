#include "encode/odds.h"

#include "encode/common_ends.h"
#include "encode/decoding.h"
#include "encode/sequences.h"
#include "encode/siblings.h"

enum { TAKE_FOR_LONG_BANDS = 6 };

/* Each unit must come many times to repay spelling it out. Where most kinds are equal, most lines
 * are copies, which only libzstd finds. */
static bool suits_parse(const struct piece *piece, struct pace pace) {
    const uint32_t units = piece->is_ruled ? piece->units : piece->kinds;
    return decodes_fast_enough(piece, pace) && piece->lines >= LEAST_LINES_A_KIND * units &&
           count_equal_kinds(piece) <= piece->kinds / 2U;
}

static bool is_most_of(uint32_t part, uint32_t whole) {
    return part >= whole - whole / 4;
}

bool has_large_pieces(const struct chunk *chunk) {
    return !chunk->is_shuffled && !chunk->has_sampled_pieces &&
           chunk->lines / LEAST_PLAIN_LINES >= chunk->pieces;
}

static bool mostly_suits_parse(const struct chunk *chunk, struct pace pace) {
    uint32_t suited_lines = 0;
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece))
        suited_lines += suits_parse(piece, pace) ? piece->lines : 0;
    return is_most_of(suited_lines, chunk->lines);
}

bool may_be_direct(const struct chunk *chunk) {
    return has_large_pieces(chunk) && mostly_suits_parse(chunk, pace_of(chunk));
}

static bool has_words_of_unequal_width(const struct piece *piece) {
    enum { LEAST_BYTES_A_WORD = 4, LEAST_LINE_OF_WORDS = 20 };
    return piece_changes_of_width(piece) > piece->kinds / 3U &&
           piece->text_bytes >= LEAST_LINE_OF_WORDS * (uint64_t)piece->lines &&
           piece_kind_bytes(piece) >= (uint32_t)LEAST_BYTES_A_WORD * piece->kinds;
}

/* Whether nearly all of its lines have twins. */
static bool has_long_bands(const struct piece *piece) {
    if (piece->take < TAKE_FOR_LONG_BANDS || !piece_is_whole(piece) || piece_is_ragged(piece))
        return false;
    const struct stock stock = piece_stock(piece);
    return stock_is_proportional(&stock);
}

/* libzstd needs about a sequence for each line that is not a copy of an earlier one. Those are
 * cheap where rows repeat each other. Long lines of unequal width cost it two, whose lengths and
 * offsets keep changing. */
unsigned least_bits_a_line(const struct piece *piece) {
    enum { WITH_REPEATS = 2, WITH_LETTERS = 5, WITH_ONE_WIDTH = 6, WITH_WORDS = 15 };
    const struct stock stock = piece_stock(piece);
    if (piece->is_ruled || !stock_is_proportional(&stock))
        return WITH_REPEATS;
    if (has_words_of_unequal_width(piece))
        return WITH_WORDS;
    return piece_is_ragged(piece) ? WITH_LETTERS : WITH_ONE_WIDTH;
}

/* With the fewest places, and units that differ in one byte, as a run of numbers does, they win by
 * so little that a selection's odd pieces, or the extra bits of long matches, can outweigh it. */
static bool long_bands_win(const struct piece *piece, const struct chunk *chunk) {
    enum { LINES_A_PIECE = 360 };
    const bool is_cheap =
        chunk->lines / LINES_A_PIECE >= chunk->pieces && piece_width(piece) < VERY_LONG_LINE_BYTES;
    return piece->take > TAKE_FOR_LONG_BANDS || is_cheap || !differ_in_one_byte(piece);
}

/* Fewer places will do while the matches have lengths with no extra bits. */
static bool has_enough_places(const struct piece *piece) {
    enum { LEAST_LINES = 400, LEAST_TAKE = 4 };
    const uint32_t matches = piece->take > LEAST_TAKE ? 2 : 1;
    return piece->lines >= LEAST_LINES && piece->take >= LEAST_TAKE &&
           piece_width(piece) < matches * LEAST_MATCH_WITH_EXTRA_BITS;
}

/* libzstd does very well on a few units that come again and again. */
static bool is_repetitive(const struct piece *piece) {
    enum { MOST_UNITS_A_KIND = 4 };
    return piece_never_runs_out(piece) ? piece_is_ragged(piece)
                                       : piece->units > MOST_UNITS_A_KIND * piece->kinds;
}

/* With ONE_MATCH, a line that siblings do not cover takes about the bits that libzstd's do. */
static bool siblings_cover_most(const struct piece *piece) {
    return is_most_of(count_bare_letters(piece), piece->kinds) &&
           (piece_last_choices(piece) >= LONG_ROW_LINES || sibling_levels(piece, ONE_MATCH) > 1);
}

/* The benchmark's sweep, with other seeds, sets these bounds. */
static bool is_sure_win(const struct piece *piece, const struct chunk *chunk, enum thrift thrift) {
    enum { WIDEST_LINE_OF_WORDS = 140, WIDEST_IN_SMALL_PIECE = 100 };
    if (piece->is_ruled)
        return false;
    if (has_rows_of_near_copies(piece))
        return sibling_levels(piece, thrift) && piece_last_choices(piece) >= LONG_ROW_LINES;
    if (sibling_levels(piece, thrift))
        return thrift != ONE_MATCH || siblings_cover_most(piece);
    if (has_long_bands(piece) && !is_repetitive(piece) && long_bands_win(piece, chunk))
        return true;
    if (has_words_of_unequal_width(piece))
        return piece_width(piece) <=
               (piece->lines < LARGE_PIECE_LINES ? WIDEST_IN_SMALL_PIECE : WIDEST_LINE_OF_WORDS);
    return piece_is_whole(piece) && has_enough_places(piece) && !is_repetitive(piece);
}

/* libzstd looks a line up by a few bytes, so it finds a copy only if those span several units. */
static bool hides_copies(const struct piece *piece) {
    enum { WIDE_PLACE_BYTES = 6 };
    return has_long_bands(piece) &&
           piece_kind_bytes(piece) / piece->kinds + piece->join_bytes >= WIDE_PLACE_BYTES;
}

/* With --repeat, each piece has the last one's tails. If they are few, and in long rows of letters,
 * libzstd soon learns them. */
static bool has_learnable_tails(const struct piece *piece) {
    enum { SMALL_BYTES = 256 << 10 };
    return piece->text_bytes <= SMALL_BYTES && piece->kinds >= LONG_ROW_LINES &&
           piece_is_whole(piece) && piece_never_runs_out(piece) && piece_is_ragged(piece) &&
           piece_is_mostly_letters(piece) && !sibling_levels(piece, FEWEST_BITS);
}

/* Where libzstd makes do with one match a line, it may beat bands that are short. It learns the
 * shortest only when their cousins come, which is mostly after a trial. */
static uint32_t handicap_of_short_bands(const struct piece *piece, enum thrift thrift) {
    enum { TAKE_FOR_SHORTEST_BANDS = 3, LARGE_ENOUGH_LINES = 5000 };
    if (piece->take >= TAKE_FOR_LONG_BANDS || sibling_levels(piece, thrift))
        return 0;
    const bool has_long_rows = has_long_rows_of_letters(piece),
               is_small = piece->lines < LARGE_ENOUGH_LINES;
    if (piece->take == TAKE_FOR_SHORTEST_BANDS && has_long_rows && !has_free_halves(piece) &&
        !piece_never_runs_out(piece))
        return piece->text_bytes / 2;
    if (piece->take <= TAKE_FOR_SHORTEST_BANDS + 1 && is_small && has_long_letters(piece))
        return piece->text_bytes / 2;
    if (!is_small && has_cheap_bands(piece))
        return 0;
    return has_long_rows || has_alike_units(piece) ? piece->text_bytes / 8 : 0;
}

/* Its lines with a wide letter take about the bits that libzstd's do at first. But libzstd goes on
 * to learn their tails, which is mostly after a trial. */
static bool has_gaps_in_siblings(const struct piece *piece, enum thrift thrift) {
    return thrift == ONE_MATCH && has_long_rows_of_letters(piece) &&
           sibling_levels(piece, thrift) && !siblings_cover_most(piece);
}

/* Equal or commuting kinds may halve libzstd's size, or do more in long lines. Compound ones or
 * learnable tails may take a third off it, and gaps in siblings a quarter. */
static uint32_t handicap_of(const struct piece *piece, enum thrift thrift) {
    if (has_long_lines_of_equal_letters(piece))
        return 2 * piece->text_bytes;
    if ((count_equal_kinds(piece) && !hides_copies(piece)) || has_commuting_kinds(piece))
        return piece->text_bytes;
    if (has_compound_kinds(piece) || has_learnable_tails(piece))
        return piece->text_bytes / 2;
    if (has_gaps_in_siblings(piece, thrift))
        return piece->text_bytes / 3;
    return handicap_of_short_bands(piece, thrift);
}

/* Short bands of wide letters win by little, and lose where the word before had many of the same
 * lines. For plain letters, alike words tell that. */
static uint32_t count_copied_wide_lines(const struct piece *piece, const struct last_word *last) {
    return piece->take < TAKE_FOR_LONG_BANDS && !piece_is_mostly_letters(piece)
               ? lines_of_word_before(last, piece)
               : 0;
}

struct odds odds_of(const struct chunk *chunk, unsigned repeated_percent) {
    const uint32_t lines = chunk->lines;
    struct pace pace = pace_of(chunk);
    pace.repeated_percent = repeated_percent;
    if (!mostly_suits_parse(chunk, pace))
        return (struct odds){.verdict = SURE_LOSS};
    struct odds odds = {0};
    struct last_word last = {0};
    uint32_t sure_lines = 0, alike_lines = 0, copied_lines = 0, wide_copies = 0;
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece)) {
        const enum thrift thrift = thrift_of(piece, pace);
        const uint32_t handicap = handicap_of(piece, thrift);
        odds.handicap += handicap;
        sure_lines += !handicap && is_sure_win(piece, chunk, thrift) ? piece->lines : 0;
        if (!follow_words(&last, piece))
            continue;
        wide_copies += count_copied_wide_lines(piece, &last);
        alike_lines += last.is_alike ? piece->lines : 0;
        copied_lines += chunk->has_ragged_shape && has_short_copied_lines(piece) ? piece->lines : 0;
    }
    odds.handicap += (uint32_t)((uint64_t)wide_copies * chunk->text_bytes / lines);
    odds.has_alike_words = alike_lines > lines / 3 * 2;
    if ((odds.has_alike_words && chunk->has_ragged_shape) || copied_lines > lines / 2)
        odds.verdict = SURE_LOSS;
    else if (is_most_of(sure_lines, lines) && !odds.has_alike_words && wide_copies <= lines / 5)
        odds.verdict = SURE_WIN;
    return odds;
}
