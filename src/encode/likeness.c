#include "encode/likeness.h"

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

/* A bit for each letter that the piece's word has an odd number of, wherever it was cut. */
static uint64_t odd_letters(const struct piece *piece) {
    const uint8_t *label = piece_labels(piece);
    const struct kind *kind = piece_kinds(piece);
    uint64_t letters = 0;
    for (uint32_t i = 0; i < piece->prefix_bytes; i++)
        letters ^= (uint64_t)1 << *label++ % 64;
    for (unsigned k = 0; k < piece->kinds; k++)
        for (unsigned i = 0; i < kind[k].width; i++)
            letters ^= (uint64_t)(kind[k].count % 2) << *label++ % 64;
    return letters;
}

bool is_like_last_word(const struct piece *piece, struct last_word *last) {
    if (piece->is_ruled || piece_never_runs_out(piece))
        return false;
    const uint64_t letters = odd_letters(piece), differing = letters ^ last->odd_letters;
    if (differing || !last->exists)
        *last =
            (struct last_word){letters, true, last->exists && __builtin_popcountll(differing) == 2};
    return last->was_alike;
}
