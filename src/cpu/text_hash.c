#include "cpu/text_hash.h"

#include "core/bytes.h"

static const uint64_t HASH_PRIME_3 = 0x165667B19E3779F9, HASH_PRIME_4 = 0x85EBCA77C2B2AE63,
                      HASH_PRIME_5 = 0x27D4EB2F165667C5;

struct text_hash text_hash_start(const uint8_t *text) {
    return (struct text_hash){{HASH_PRIME_1 + HASH_PRIME_2, HASH_PRIME_2, 0, -HASH_PRIME_1}, text};
}

void text_hash_until(struct text_hash *hash, const uint8_t *end) {
    struct text_hash local = *hash;
    for (size_t stripes = (size_t)(end - local.next) / STRIPE_BYTES; stripes; stripes--)
        text_hash_stripe(&local);
    *hash = local;
}

static uint64_t merge_lanes(const uint64_t *lane) {
    uint64_t sum = rotate_left(lane[0], 1) + rotate_left(lane[1], 7) + rotate_left(lane[2], 12) +
                   rotate_left(lane[3], 18);
    for (size_t i = 0; i < STRIPE_LANES; i++)
        sum = (sum ^ hash_round(0, lane[i])) * HASH_PRIME_1 + HASH_PRIME_4;
    return sum;
}

uint64_t text_hash_finish(struct text_hash hash, const uint8_t *end, uint64_t size) {
    text_hash_until(&hash, end);
    uint64_t sum = size + (size < STRIPE_BYTES ? HASH_PRIME_5 : merge_lanes(hash.lane));
    const uint8_t *next = hash.next;
    for (; end - next >= 8; next += 8)
        sum = rotate_left(sum ^ hash_round(0, get_le(next, 8)), 27) * HASH_PRIME_1 + HASH_PRIME_4;
    for (; end - next >= 4; next += 4)
        sum = rotate_left(sum ^ get_le(next, 4) * HASH_PRIME_1, 23) * HASH_PRIME_2 + HASH_PRIME_3;
    for (; next < end; next++)
        sum = rotate_left(sum ^ *next * HASH_PRIME_5, 11) * HASH_PRIME_1;
    sum = (sum ^ sum >> 33) * HASH_PRIME_2;
    sum = (sum ^ sum >> 29) * HASH_PRIME_3;
    return sum ^ sum >> 32;
}
