#include "input/keys.h"

struct words_hash keys_digest(const XXH3_state_t *state) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state));
    struct words_hash hash;
    memcpy(hash.bytes, canonical.digest, sizeof hash.bytes);
    return hash;
}

struct words_hash keys_hash_pool(const struct pool *pool) {
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    for (uint32_t s = 0; s < pool->spellings; s++) {
        const struct spelling spelling = pool->spelling[s];
        uint8_t numbers[8];
        put_le(put_le(put_le(numbers, spelling.kind, 4), pool->kind[spelling.kind].count, 2),
               spelling.width, 2);
        XXH3_128bits_update(&state, numbers, sizeof numbers);
        XXH3_128bits_update(&state, pool->text + spelling.start, spelling.width);
    }
    return keys_digest(&state);
}
