#include "plan/selection.h"

#include "core/bounds.h"
#include "core/hash.h"

#include <stdlib.h>
#include <string.h>

void range_fit(struct range *range, const struct big *total) {
    struct big available;
    big_subtract(&available, total, &range->first);
    if (!range->bounded || big_compare(&available, &range->lines) < 0)
        range->lines = available;
    range->bounded = true;
}

void range_shard(struct range *range, uint64_t index, uint64_t parts) {
    struct big from, to;
    big_scale(&from, &range->lines, index - 1, parts);
    big_scale(&to, &range->lines, index, parts);
    big_add(&range->first, &range->first, &from);
    big_subtract(&range->lines, &to, &from);
}

static uint64_t splitmix64(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

/* Uniform below `bound`: takes as many bits as the bound has, and tries again if that is too much.
 */
static void draw_below(uint64_t *state, const struct big *bound, struct big *out) {
    const uint64_t top_mask = UINT64_MAX >> __builtin_clzll(bound->limb[bound->size - 1]);
    do {
        for (size_t i = 0; i < bound->size; i++)
            out->limb[i] = splitmix64(state) & (i + 1 < bound->size ? UINT64_MAX : top_mask);
        big_from_limbs(out, out->limb, bound->size);
    } while (big_compare(out, bound) >= 0);
}

static bool is_free(const uint64_t *slot, size_t limbs) {
    for (size_t i = 0; i < limbs; i++)
        if (slot[i])
            return false;
    return true;
}

/* While it is drawn, the sample is a hash set with twice as many slots as values. */
static bool add_if_new(struct sample *sample, const struct big *value) {
    const size_t slots = 2 * sample->count, size = sample->limbs * sizeof(uint64_t);
    uint64_t padded[BIG_LIMBS];
    memset(padded, 0, size);
    memcpy(padded, value->limb, value->size * sizeof(uint64_t));
    for (size_t at = XXH3_64bits(padded, size) % slots;; at = (at + 1) % slots) {
        uint64_t *slot = sample->values + at * sample->limbs;
        if (memcmp(slot, padded, size) == 0)
            return false;
        if (is_free(slot, sample->limbs)) {
            memcpy(slot, padded, size);
            return true;
        }
    }
}

static int compare_values(const void *left, const void *right, void *limbs) {
    const uint64_t *a = left, *b = right;
    for (size_t i = *(const size_t *)limbs; i--;)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static void sort_values(struct sample *sample) {
    const size_t size = sample->limbs * sizeof(uint64_t);
    for (size_t at = 0, kept = 0; kept < sample->count; at++) {
        const uint64_t *slot = sample->values + at * sample->limbs;
        if (!is_free(slot, sample->limbs))
            memmove(sample->values + kept++ * sample->limbs, slot, size);
    }
    /* Hand the free slots back first, since sorting may borrow as much again. */
    uint64_t *shrunk = realloc(sample->values, MAX(sample->count * size, 1));
    if (shrunk)
        sample->values = shrunk;
    qsort_r(sample->values, sample->count, size, compare_values, &sample->limbs);
}

size_t sample_memory(uint64_t count, const struct big *lines) {
    const __uint128_t bytes = (__uint128_t)count * 2 * lines->size * sizeof(uint64_t);
    return (size_t)MIN(bytes, SIZE_MAX);
}

/* Floyd's algorithm for a sample without repeats, on offsets plus 1 so that 0 can mark a free slot.
 */
bool sample_draw(struct sample *sample, size_t count, const struct big *lines, uint64_t seed) {
    *sample = (struct sample){calloc(1, sample_memory(count, lines)), count, lines->size};
    if (!sample->values)
        return false;
    struct big bound, value;
    big_set(&bound, count);
    big_subtract(&bound, lines, &bound);
    for (size_t i = 0; i < count; i++) {
        big_add_small(&bound, 1);
        draw_below(&seed, &bound, &value);
        big_add_small(&value, 1);
        if (!add_if_new(sample, &value))
            add_if_new(sample, &bound);
    }
    sort_values(sample);
    return true;
}

void sample_free(struct sample *sample) {
    free(sample->values);
    *sample = (struct sample){0};
}

void selection_sampled(const struct selection *selection, size_t index, struct big *position) {
    const struct sample *sample = &selection->sample;
    struct big one;
    big_set(&one, 1);
    big_from_limbs(position, sample->values + index * sample->limbs, sample->limbs);
    big_subtract(position, position, &one);
    big_add(position, position, &selection->range.first);
}
