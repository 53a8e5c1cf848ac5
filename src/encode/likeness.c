#include "encode/likeness.h"

#include "encode/common_ends.h"
#include "encode/halves.h"
#include "encode/sequences.h"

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

unsigned count_equal_kinds(const struct piece *piece) {
    if (has_ascending_kinds(piece))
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

bool has_compound_kinds(const struct piece *piece) {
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

bool has_commuting_kinds(const struct piece *piece) {
    if (piece->is_ruled)
        return false;
    const struct kind *kind = piece_kinds(piece);
    const uint8_t *unit = piece_labels(piece) + piece->prefix_bytes;
    unsigned commuting = 0;
    for (unsigned k = 0; k + 1 < piece->kinds; unit += kind[k++].width) {
        /* The two lie side by side, and the text of the other order is that text turned round. */
        const size_t width = kind[k].width, next_width = kind[k + 1].width;
        commuting += *unit == unit[width] && memcmp(unit, unit + width, next_width) == 0 &&
                     memcmp(unit, unit + next_width, width) == 0;
    }
    return commuting > piece->kinds / 2U;
}

/* They are half of its units' bytes, and the rest is of one width or very short. The first byte
 * of an alphabet's letters is not enough. */
static bool has_long_common_ends(const struct piece *piece) {
    const struct common_ends ends = common_ends_of(piece);
    const uint32_t common_bytes = (ends.front + ends.back) * piece->kinds,
                   own_bytes = piece_kind_bytes(piece) - common_bytes;
    return common_bytes && common_bytes >= own_bytes &&
           (ends.front > 1 || piece_labels(piece)[piece->prefix_bytes] < 0x80) &&
           (own_bytes <= 2U * piece->kinds || !piece_is_ragged(piece));
}

bool has_alike_units(const struct piece *piece) {
    if (piece->is_ruled)
        return false;
    if (has_long_common_ends(piece))
        return true;
    const struct kind *kind = piece_kinds(piece);
    const uint8_t *unit = piece_labels(piece) + piece->prefix_bytes;
    unsigned alike = 0;
    for (unsigned k = 0; k + 1 < piece->kinds; unit += kind[k++].width) {
        const size_t width = kind[k].width;
        alike += width > 1 && width == kind[k + 1].width && unit[width - 1] < 0x80 &&
                 memcmp(unit, unit + width, width - 1) == 0;
    }
    return alike > piece->kinds / 2U;
}

bool differ_in_one_byte(const struct piece *piece) {
    return count_bare_letters(piece) == piece->kinds;
}

bool has_long_lines_of_equal_letters(const struct piece *piece) {
    enum { LONG_LINE_BYTES = 64 };
    return piece_width(piece) >= LONG_LINE_BYTES && piece_is_mostly_letters(piece) &&
           count_equal_kinds(piece);
}

/* From so many lines in a row, libzstd needs little more than one match a line. */
enum { MANY_CHOICES = 12 };

bool has_long_letters(const struct piece *piece) {
    if (!piece->kinds)
        return false;
    const uint8_t first_byte = piece_labels(piece)[piece->prefix_bytes];
    const uint32_t letter_bytes = first_byte >= 0xF0 ? 4 : 3;
    return first_byte >= 0xE0 && piece_kind_bytes(piece) == letter_bytes * piece->kinds;
}

bool has_long_rows_of_letters(const struct piece *piece) {
    return piece_last_choices(piece) >= MANY_CHOICES &&
           (piece_kind_bytes(piece) <= (uint32_t)WIDE_LETTER_BYTES * piece->kinds ||
            has_long_letters(piece) || has_alike_units(piece));
}

bool has_free_halves(const struct piece *piece) {
    return takes_equal_halves(piece) && piece_width(piece) / 2 < LEAST_MATCH_WITH_EXTRA_BITS;
}

bool has_cheap_bands(const struct piece *piece) {
    enum { LEAST_TAKE = 4, WIDEST_IN_LONG_ROW = 100 };
    if (piece->take < LEAST_TAKE)
        return false;
    return piece_last_choices(piece) >= MANY_CHOICES
               ? takes_equal_halves(piece) && piece_width(piece) <= WIDEST_IN_LONG_ROW
               : has_free_halves(piece);
}

bool has_rows_of_near_copies(const struct piece *piece) {
    enum { WIDE_PLACE_BYTES = 8, LEAST_ROW_IF_WIDE = 5 };
    if (!piece_is_whole(piece) || piece->suffix_bytes || !piece->kinds ||
        piece_kinds(piece)->width == 1)
        return false;
    const bool is_wide = piece_kinds(piece)->width + piece->join_bytes >= WIDE_PLACE_BYTES;
    return piece_last_choices(piece) >= (is_wide ? LEAST_ROW_IF_WIDE : MANY_CHOICES) &&
           !has_cheap_bands(piece) && differ_in_one_byte(piece);
}

/* Digits have bits of their own. */
static uint64_t letter_bit(uint8_t byte) {
    return (uint64_t)1 << (byte < 64 ? byte : byte % 32);
}

/* Of one byte or two, as the letters of most alphabets are. */
static bool is_character(const uint8_t *unit, unsigned width) {
    return width == 1 || (width == 2 && *unit >= 0x80);
}

static bool is_small_difference(uint64_t letters) {
    const uint64_t digits = letter_bit('9' + 1) - letter_bit('0');
    return __builtin_popcountll(letters) == 2 || !(letters & ~digits);
}

/* A word has the same odd letters wherever it is cut into pieces. */
bool follow_words(struct last_word *last, const struct piece *piece) {
    if (piece->is_ruled || piece_never_runs_out(piece))
        return false;
    const uint8_t *label = piece_labels(piece);
    const struct kind *kind = piece_kinds(piece);
    uint64_t odd_letters = 0, in_stock = 0, letters = 0;
    for (uint32_t i = 0; i < piece->prefix_bytes; i++)
        odd_letters ^= letter_bit(*label++);
    for (unsigned k = 0; k < piece->kinds; k++) {
        in_stock |= kind[k].width == 1 ? letter_bit(*label) : 0;
        letters |= is_character(label, kind[k].width) ? letter_bit(label[kind[k].width - 1]) : 0;
        for (unsigned i = 0; i < kind[k].width; i++)
            odd_letters ^= letter_bit(*label++) * (kind[k].count % 2);
    }
    const uint64_t differing = last->exists ? odd_letters ^ last->odd_letters : 0;
    /* A letter that is never in the stock is of a --prefix, and that makes a variant. */
    const bool is_variant = !(differing & (letters | last->letters));
    if (differing || !last->exists)
        *last = (struct last_word){odd_letters, letters, is_variant ? 0 : letters & last->letters,
                                   is_small_difference(differing) ? differing : 0, .exists = true};
    last->is_alike |= (last->exchanged & in_stock) != 0;
    return true;
}

uint32_t lines_of_word_before(const struct last_word *last, const struct piece *piece) {
    const unsigned kept = (unsigned)__builtin_popcountll(last->kept),
                   letters = MAX((unsigned)__builtin_popcountll(last->letters), piece->kinds);
    uint32_t lines = kept ? piece->lines : 0;
    for (unsigned place = 0; lines && place < piece->take; place++)
        lines = lines * kept / letters;
    return lines;
}
