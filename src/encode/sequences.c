#include "encode/sequences.h"

/* Small lengths are their own codes, and large ones have a code for each power of two. Between
 * them lie codes with these numbers of extra bits. */
void sequence_add_long_length(struct sequence *sequence, enum field field, uint32_t value) {
    static const uint8_t literals_bits[] = {1, 1, 1, 1,  2,  2,  3,  3,  4,  6,
                                            7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    static const uint8_t match_bits[] = {1, 1, 1, 1,  2,  2,  3,  3,  4,  4, 5,
                                         7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    const uint8_t *bits = field == MATCH_LENGTH ? match_bits : literals_bits;
    uint32_t baseline = field == MATCH_LENGTH ? 32 : 16, code = baseline;
    for (; value - baseline >= 1U << *bits; code++)
        baseline += 1U << *bits++;
    sequence->extra |= (uint64_t)(value - baseline) << sequence->extra_bits;
    sequence->extra_bits += *bits;
    sequence->code[field] = (uint8_t)code;
}

void short_matches_fill(struct short_matches *matches) {
    for (uint32_t length = MIN_MATCH; length < SHORT_MATCHES; length++) {
        struct sequence match;
        sequence_set_lengths(&match, 0, length);
        matches->of[length].code = match.code[MATCH_LENGTH];
        matches->of[length].extra_bits = match.extra_bits;
        matches->of[length].extra = (uint16_t)match.extra;
    }
    for (uint32_t value = 1; value < SHORT_MATCHES; value++)
        matches->offset_code[value] = (uint8_t)floor_log2(value);
    matches->is_filled = true;
}
