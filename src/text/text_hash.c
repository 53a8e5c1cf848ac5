#include "text/text_hash.h"

#include "core/bytes.h"

/* The first products are zeros, and the lanes start so that absorbing those gives XXH64's own. */
struct text_hash text_hash_start(uint8_t *text) {
    const uint64_t inverse_of_prime_1 = 0x887493432BADB37;
    struct text_hash hash = {.next = text};
    memset(text - HASH_PRODUCTS_BYTES, 0, HASH_PRODUCTS_BYTES);
    for (unsigned i = 0; i < STRIPE_LANES; i++) {
        hash.lane[i] = hash_first_lane(i);
        for (size_t at = 0; at < HASH_PRODUCTS_BYTES; at += STRIPE_BYTES)
            hash.lane[i] = rotate_left(hash.lane[i] * inverse_of_prime_1, 64 - HASH_ROTATION);
    }
    return hash;
}

static ALWAYS_INLINE void take_stripes(struct text_hash *hash, size_t count) {
    struct text_hash local = *hash;
    while (count--)
        text_hash_stripe(&local);
    *hash = local;
}

FOR_AVX2 static void take_stripes_avx2(struct text_hash *hash, size_t count) {
    take_stripes(hash, count);
}

uint8_t *text_hash_rewind(struct text_hash *hash, const uint8_t *end, uint8_t *start,
                          bool uses_avx2) {
    const size_t waiting = (size_t)(end - hash->next);
    if (uses_avx2)
        take_stripes_avx2(hash, waiting / STRIPE_BYTES);
    else
        take_stripes(hash, waiting / STRIPE_BYTES);
    memmove(start - HASH_PRODUCTS_BYTES, hash->next - HASH_PRODUCTS_BYTES,
            HASH_PRODUCTS_BYTES + STRIPE_BYTES);
    hash->next = start;
    return start + waiting % STRIPE_BYTES;
}

uint64_t text_hash_finish(struct text_hash hash, uint64_t size) {
    for (size_t back = HASH_PRODUCTS_BYTES; back; back -= STRIPE_BYTES)
        text_hash_absorb(&hash, hash.next - back);
    uint64_t sum = hash_merge_lanes(hash.lane, size);
    for (const uint8_t *next = hash.next, *end = next + size % STRIPE_BYTES; next < end;) {
        const unsigned step = hash_tail_step((size_t)(end - next));
        sum = hash_tail(sum, get_le(next, step), step);
        next += step;
    }
    return hash_avalanche(sum);
}
