#include "encode/odds.h"

#include "encode/sequences.h"
#include "encode/siblings.h"

static bool has_ascending_kinds(const struct piece *piece) {
    const struct kind *kind = piece_kinds(piece);
    const uint8_t *unit = piece_labels(piece) + piece->prefix_bytes;
    for (unsigned k = 0; k + 1 < piece->kinds; unit += kind[k++].width) {
        const struct bytes next = {unit + kind[k].width, kind[k + 1].width};
        if (*unit >= *next.data && bytes_compare((struct bytes){unit, kind[k].width}, next) >= 0)
            return false;
    }
    return true;
}

static unsigned count_equal_kinds(const struct piece *piece) {
    if (piece->is_ruled || has_ascending_kinds(piece))
        return 0;
    const struct kind *kind = piece_kinds(piece);
    const uint8_t *const first = piece_labels(piece) + piece->prefix_bytes, *unit = first;
    uint64_t seen[4] = {0}; /* first bytes */
    unsigned count = 0;
    for (unsigned k = 0; k < piece->kinds; unit += kind[k++].width) {
        const bool may_be_known = seen[*unit / 64] >> *unit % 64 & 1;
        const uint8_t *other = first;
        bool is_known = false;
        for (unsigned j = 0; may_be_known && !is_known && j < k; other += kind[j++].width)
            is_known = *other == *unit && kind[j].width == kind[k].width &&
                       memcmp(unit, other, kind[k].width) == 0;
        count += is_known;
        seen[*unit / 64] |= (uint64_t)1 << *unit % 64;
    }
    return count;
}

/* The first kind, from `first` on, that is the start of the text; or else `count`. */
static unsigned find_start(const struct bytes *kind, unsigned first, unsigned count,
                           struct bytes text) {
    while (first < count && (kind[first].size > text.size || *kind[first].data != *text.data ||
                             memcmp(kind[first].data, text.data, kind[first].size) != 0))
        first++;
    return first;
}

static bool is_compound(const struct bytes *kind, unsigned count, struct bytes text) {
    for (unsigned i = 0; (i = find_start(kind, i, count, text)) < count; i++) {
        const struct bytes rest = {text.data + kind[i].size, text.size - kind[i].size};
        for (unsigned j = 0; j < count; j++)
            if (bytes_equal(kind[j], rest))
                return true;
    }
    return false;
}

/* With no join, "a" and "b" spell "ab". That matters where a few units come again and again. */
static bool has_compound_kinds(const struct piece *piece) {
    enum { FEW_KINDS = 40, LEAST_COMPOUNDS = 2 };
    if (piece->is_ruled || piece->join_bytes || piece->kinds > FEW_KINDS ||
        !piece_never_runs_out(piece) || !piece_is_ragged(piece))
        return false;
    struct bytes kind[FEW_KINDS];
    const uint8_t *unit = piece_labels(piece) + piece->prefix_bytes;
    for (unsigned k = 0; k < piece->kinds; unit += kind[k++].size)
        kind[k] = (struct bytes){unit, piece_kinds(piece)[k].width};
    unsigned compounds = 0;
    for (unsigned k = 0; k < piece->kinds; k++)
        compounds += is_compound(kind, piece->kinds, kind[k]);
    return compounds >= LEAST_COMPOUNDS;
}

/* Equal kinds may halve libzstd's size, and compound ones may take a third off it. */
size_t handicap_of(const struct piece *piece, size_t block_bytes) {
    if (count_equal_kinds(piece))
        return block_bytes;
    return has_compound_kinds(piece) ? block_bytes / 2 : 0;
}

/* Two matches need six bytes. Shorter lines may have siblings, but libzstd is quick on them, so the
 * piece must be large, or of a shape that comes again. */
static bool has_wide_enough_lines(const struct piece *piece) {
    enum { LARGE_PIECE_LINES = 100000 };
    if (piece->text_bytes >= 2 * MIN_MATCH * piece->lines)
        return true;
    return sibling_levels(piece) && (piece->lines >= LARGE_PIECE_LINES ||
                                     piece->units == piece->kinds || piece_never_runs_out(piece));
}

/* Each unit must come many times to repay spelling it out. Where most kinds are equal, most lines
 * are copies, which only libzstd finds. */
static bool suits_parse(const struct piece *piece) {
    const uint32_t units = piece->is_ruled ? piece->units : piece->kinds;
    return has_wide_enough_lines(piece) && piece->lines >= LEAST_LINES_A_KIND * units &&
           count_equal_kinds(piece) <= piece->kinds / 2U;
}

bool direct_is_worth_trying(const struct chunk *chunk) {
    if (chunk->is_shuffled || chunk->has_sampled_pieces ||
        chunk->lines / LEAST_PLAIN_LINES < chunk->pieces)
        return false;
    uint32_t suited_lines = 0;
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece))
        suited_lines += suits_parse(piece) ? piece->lines : 0;
    return suited_lines >= chunk->lines - chunk->lines / 4;
}

bool has_few_ruled_lines(const struct chunk *chunk) {
    const uint32_t few = chunk->lines / 4;
    uint32_t ruled_lines = 0;
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece))
        ruled_lines += piece->is_ruled ? piece->lines : 0;
    return ruled_lines <= few;
}

static bool has_words_of_unequal_width(const struct piece *piece) {
    enum { LEAST_BYTES_A_WORD = 4, LEAST_LINE_OF_WORDS = 20 };
    return piece_changes_of_width(piece) > piece->kinds / 3U &&
           piece->text_bytes >= LEAST_LINE_OF_WORDS * (uint64_t)piece->lines &&
           piece_join_label(piece) - piece->prefix_bytes >=
               (uint32_t)LEAST_BYTES_A_WORD * piece->kinds;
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
