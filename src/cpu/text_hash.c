#include "cpu/text_hash.h"

#include "core/bytes.h"

struct text_hash text_hash_start(const uint8_t *text) {
    return (struct text_hash){
        {hash_first_lane(0), hash_first_lane(1), hash_first_lane(2), hash_first_lane(3)}, text};
}

void text_hash_until(struct text_hash *hash, const uint8_t *end) {
    struct text_hash local = *hash;
    for (size_t stripes = (size_t)(end - local.next) / STRIPE_BYTES; stripes; stripes--)
        text_hash_stripe(&local);
    *hash = local;
}

uint64_t text_hash_finish(struct text_hash hash, const uint8_t *end, uint64_t size) {
    text_hash_until(&hash, end);
    uint64_t sum = hash_merge_lanes(hash.lane, size);
    for (const uint8_t *next = hash.next; next < end;) {
        const unsigned step = hash_tail_step((size_t)(end - next));
        sum = hash_tail(sum, get_le(next, step), step);
        next += step;
    }
    return hash_avalanche(sum);
}
