#include "plan/sample.h"

#include "core/bounds.h"
#include "core/portable_hash.h"
#include "core/system.h"

#include <stdlib.h>
#include <string.h>

enum {
    VALUES_A_CHECK = 1 << 14,
    BATCH_VALUES = 32, /* whose waits for memory overlap */
};

static ALWAYS_INLINE void add_carry(uint64_t *value, bool carry, size_t limbs) {
    for (size_t i = 0; i < limbs; i++)
        carry = __builtin_add_overflow(value[i], carry, &value[i]);
}

/* Takes as many bits as the bound has. If they are below it, they are uniform there. */
static ALWAYS_INLINE bool try_below(uint64_t *state, const uint64_t *bound, size_t limbs,
                                    uint64_t *out) {
    while (limbs > 1 && !bound[limbs - 1])
        out[--limbs] = 0;
    for (size_t i = 0; i < limbs; i++)
        out[i] = splitmix64(state);
    out[limbs - 1] &= UINT64_MAX >> __builtin_clzll(bound[limbs - 1]);
    return limbs_are_below(out, bound, limbs);
}

/* Draws each value from 1 to its own bound, which is one more than the last. Up to half of the
 * tries fail, so no branch depends on that. */
static ALWAYS_INLINE void draw_batch(uint64_t *state, const uint64_t *last_bound, size_t limbs,
                                     size_t count, uint64_t *out) {
    uint64_t bound[BIG_LIMBS];
    limbs_copy(bound, last_bound, limbs);
    add_carry(bound, true, limbs);
    for (size_t done = 0; done < count;) {
        uint64_t *value = out + done * limbs;
        const bool is_kept = try_below(state, bound, limbs, value);
        add_carry(value, true, limbs);
        add_carry(bound, is_kept, limbs);
        done += is_kept;
    }
}

/* While it is drawn, a sample is a set with twice as many slots as values, which keeps them in
 * order. The values are spread evenly, so each belongs near the slot that is as far along as it is.
 * All the slots from that one, its home, to its own are in use. */
struct ordered_set {
    uint64_t *slot; /* of `limbs` each; a free one is 0 */
    size_t slots, limbs;
    unsigned spare_bits; /* the leading zeros of the largest value */
    double slots_a_step; /* of a value's leading bits */
};

static ALWAYS_INLINE uint64_t *slot_at(const struct ordered_set *set, size_t at) {
    return set->slot + at * set->limbs;
}

static ALWAYS_INLINE bool is_used(const struct ordered_set *set, size_t at) {
    uint64_t bits = 0;
    for (size_t i = 0; i < set->limbs; i++)
        bits |= slot_at(set, at)[i];
    return bits != 0;
}

static ALWAYS_INLINE int compare_slot(const struct ordered_set *set, size_t at,
                                      const uint64_t *value) {
    const uint64_t *slot = slot_at(set, at);
    for (size_t i = set->limbs; i--;)
        if (slot[i] != value[i])
            return slot[i] < value[i] ? -1 : 1;
    return 0;
}

static ALWAYS_INLINE double leading_bits(const struct ordered_set *set, const uint64_t *value) {
    const size_t top = set->limbs - 1;
    const __uint128_t two_limbs = (__uint128_t)value[top] << 64 | (top ? value[top - 1] : 0);
    return (double)(int64_t)(two_limbs << set->spare_bits >> 65);
}

/* Rounding may move a home, but never before that of a smaller value. */
static ALWAYS_INLINE size_t home_of(const struct ordered_set *set, const uint64_t *value) {
    return MIN((size_t)(leading_bits(set, value) * set->slots_a_step), set->slots - 1);
}

/* The values after a new one make room for it or, at the end of the slots, those before it. */
static ALWAYS_INLINE bool add_if_new(const struct ordered_set *set, const uint64_t *value) {
    const size_t size = set->limbs * sizeof *value;
    size_t at = home_of(set, value);
    while (at && is_used(set, at - 1) && compare_slot(set, at - 1, value) >= 0)
        at--;
    while (at < set->slots && is_used(set, at) && compare_slot(set, at, value) < 0)
        at++;
    if (at < set->slots && compare_slot(set, at, value) == 0)
        return false;

    size_t gap = at;
    while (gap < set->slots && is_used(set, gap))
        gap++;
    if (gap == set->slots) {
        for (gap = --at; is_used(set, gap);)
            gap--;
        memmove(slot_at(set, gap), slot_at(set, gap + 1), (at - gap) * size);
    } else if (gap > at) {
        memmove(slot_at(set, at + 1), slot_at(set, at), (gap - at) * size);
    }
    memcpy(slot_at(set, at), value, size);
    return true;
}

static ALWAYS_INLINE bool clear_slots(const struct ordered_set *set, const struct stop *stop) {
    for (size_t at = 0; at < set->slots; at += VALUES_A_CHECK) {
        memset(slot_at(set, at), 0,
               MIN(set->slots - at, (size_t)VALUES_A_CHECK) * set->limbs * sizeof *set->slot);
        if (!stop_allows(stop))
            return false;
    }
    return true;
}

/* Floyd's algorithm for a sample without repeats, on offsets plus 1 so that 0 can mark a free slot.
 * What is drawn does not depend on the set, so a few are drawn before any is added. */
static ALWAYS_INLINE bool draw_values(struct sample *sample, const struct ordered_set *set,
                                      const struct big *lines, uint64_t seed,
                                      const struct stop *stop) {
    _Static_assert(VALUES_A_CHECK % BATCH_VALUES == 0, "a check falls between two batches");
    const size_t limbs = set->limbs;
    uint64_t drawn[BATCH_VALUES * BIG_LIMBS];
    struct big bound;
    big_set(&bound, sample->count);
    big_subtract(&bound, lines, &bound);
    big_padded(&bound, limbs);
    while (sample->steps < sample->count) {
        const size_t count = MIN(sample->count - sample->steps, (size_t)BATCH_VALUES);
        draw_batch(&seed, bound.limb, limbs, count, drawn);
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(slot_at(set, home_of(set, drawn + i * limbs)));
        for (size_t i = 0; i < count; i++) {
            add_carry(bound.limb, true, limbs);
            if (!add_if_new(set, drawn + i * limbs))
                add_if_new(set, bound.limb);
        }
        sample->steps += count;
        if (sample->steps % VALUES_A_CHECK == 0 && !stop_allows(stop))
            return false;
    }
    return true;
}

/* Turns the set into a plain array, and gives the rest of its memory back. */
static ALWAYS_INLINE bool pack_values(struct sample *sample, const struct ordered_set *set,
                                      const struct stop *stop) {
    for (size_t at = 0, kept = 0; kept < sample->count; at++) {
        const bool is_kept = is_used(set, at); /* a free one is copied too, which saves a branch */
        for (size_t i = 0; i < set->limbs; i++)
            slot_at(set, kept)[i] = slot_at(set, at)[i];
        kept += is_kept;
        if (at % VALUES_A_CHECK == 0 && !stop_allows(stop))
            return false;
    }
    uint64_t *shrunk = realloc(sample->values, MAX(sample_bytes(sample), 1));
    if (shrunk)
        sample->values = shrunk;
    return true;
}

/* All of it is inlined, so that numbers of one limb get code with no loops over them. */
static ALWAYS_INLINE bool draw_in_limbs(struct sample *sample, size_t limbs,
                                        const struct big *lines, uint64_t seed,
                                        const struct stop *stop) {
    struct ordered_set set = {sample->values, 2 * sample->count, limbs,
                              .spare_bits = (unsigned)__builtin_clzll(lines->limb[limbs - 1])};
    set.slots_a_step = (double)set.slots / leading_bits(&set, lines->limb);
    return clear_slots(&set, stop) && draw_values(sample, &set, lines, seed, stop) &&
           pack_values(sample, &set, stop);
}

size_t sample_memory(uint64_t count, const struct big *lines) {
    const __uint128_t bytes = (__uint128_t)count * 2 * lines->size * sizeof(uint64_t);
    return (size_t)MIN(bytes, SIZE_MAX);
}

bool sample_draw(struct sample *sample, size_t count, const struct big *lines, uint64_t seed,
                 const struct stop *stop, struct error *error) {
    *sample = (struct sample){(uint64_t *)large_buffer_new(sample_memory(count, lines)), count,
                              lines->size, 0};
    if (!sample->values)
        return fail_memory(error);
    return (lines->size == 1 ? draw_in_limbs(sample, 1, lines, seed, stop)
                             : draw_in_limbs(sample, lines->size, lines, seed, stop)) ||
           stop_explain(stop, error);
}

void sample_free(struct sample *sample) {
    free(sample->values);
    *sample = (struct sample){0};
}
