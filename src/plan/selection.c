#include "plan/selection.h"

#include "core/bounds.h"
#include "core/hash.h"

#include <stdlib.h>
#include <string.h>

enum { VALUES_A_CHECK = 1 << 14 };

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

/* Uniform below `bound`: takes as many bits as the bound has, and tries again if that is too
 * much. */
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

struct sorter {
    size_t limbs;
    const struct stop *stop;
    uint64_t *sorted; /* counts the values that are in place */
};

static bool has_bit(const uint64_t *value, size_t bit) {
    return value[bit / 64] >> bit % 64 & 1;
}

/* Moves the values without that bit to the front, and counts them. */
static bool partition(const struct sorter *sorter, uint64_t *values, size_t count, size_t bit,
                      size_t *low_count) {
    const size_t limbs = sorter->limbs;
    *low_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t *value = values + i * limbs, *first_high = values + *low_count * limbs;
        *low_count += !has_bit(value, bit); /* a high one is swapped too, which saves a branch */
        for (size_t limb = 0; limb < limbs; limb++) {
            const uint64_t held = first_high[limb];
            first_high[limb] = value[limb];
            value[limb] = held;
        }
        if (i % VALUES_A_CHECK == 0 && !stop_allows(sorter->stop))
            return false;
    }
    return true;
}

/* qsort cannot be stopped, so it gets only small parts, which a split on the top bits makes. The
 * values differ in their low `bits`. NOLINTNEXTLINE(misc-no-recursion) */
static bool sort_values(struct sorter *sorter, uint64_t *values, size_t count, size_t bits) {
    while (count > VALUES_A_CHECK) {
        size_t low;
        if (!partition(sorter, values, count, --bits, &low))
            return false;
        if (low == count) /* a loop and not a call, since thousands of top bits may be equal */
            continue;
        if (!sort_values(sorter, values, low, bits))
            return false;
        values += low * sorter->limbs;
        count -= low;
    }
    qsort_r(values, count, sorter->limbs * sizeof *values, compare_values, &sorter->limbs);
    *sorter->sorted += count;
    return stop_allows(sorter->stop);
}

/* Turns the hash set into a plain array, and gives the rest of its memory back. */
static bool pack_values(struct sample *sample, const struct stop *stop) {
    const size_t size = sample->limbs * sizeof(uint64_t);
    for (size_t at = 0, kept = 0; kept < sample->count; at++) {
        const uint64_t *slot = sample->values + at * sample->limbs;
        if (!is_free(slot, sample->limbs))
            memmove(sample->values + kept++ * sample->limbs, slot, size);
        if (at % VALUES_A_CHECK == 0 && !stop_allows(stop))
            return false;
    }
    uint64_t *shrunk = realloc(sample->values, MAX(sample->count * size, 1));
    if (shrunk)
        sample->values = shrunk;
    return true;
}

size_t sample_memory(uint64_t count, const struct big *lines) {
    const __uint128_t bytes = (__uint128_t)count * 2 * lines->size * sizeof(uint64_t);
    return (size_t)MIN(bytes, SIZE_MAX);
}

/* Floyd's algorithm for a sample without repeats, on offsets plus 1 so that 0 can mark a free
 * slot. */
bool sample_draw(struct sample *sample, size_t count, const struct big *lines, uint64_t seed,
                 const struct stop *stop, struct error *error) {
    *sample = (struct sample){calloc(1, sample_memory(count, lines)), count, lines->size, 0};
    if (!sample->values)
        return fail_memory(error);
    struct big bound, value;
    big_set(&bound, count);
    big_subtract(&bound, lines, &bound);
    for (size_t i = 0; i < count; i++) {
        big_add_small(&bound, 1);
        draw_below(&seed, &bound, &value);
        big_add_small(&value, 1);
        if (!add_if_new(sample, &value))
            add_if_new(sample, &bound);
        if (sample->steps++ % VALUES_A_CHECK == 0 && !stop_check(stop, error))
            return false;
    }
    struct sorter sorter = {sample->limbs, stop, &sample->steps};
    const size_t bits = 64 * lines->size - (size_t)__builtin_clzll(lines->limb[lines->size - 1]);
    return (pack_values(sample, stop) && sort_values(&sorter, sample->values, count, bits)) ||
           stop_explain(stop, error);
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

void selection_lines_before(const struct selection *selection, const struct big *position,
                            struct big *lines) {
    if (!selection->is_sampled) {
        big_subtract(lines, position, &selection->range.first);
        if (selection->range.bounded && big_compare(lines, &selection->range.lines) > 0)
            big_copy(lines, &selection->range.lines);
        return;
    }
    size_t low = 0;
    for (size_t high = selection->sample.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        selection_sampled(selection, middle, lines);
        if (big_compare(lines, position) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    big_set(lines, low);
}
