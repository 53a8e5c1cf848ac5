/* Natural numbers large enough for any count of lines or bytes.
 *
 * They sit on GMP's low-level functions with storage of a fixed size, because GMP's own integers
 * abort the process when memory runs out. All zeros is the number 0, assignment copies, and a
 * result may be one of the operands. Most numbers fit 128 bits, and those do without GMP. */
#ifndef CORE_BIG_H
#define CORE_BIG_H

#include "core/bounds.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* The text of 1,024 units from the largest pool, with every prefix and suffix, needs 321. */
    BIG_CEILING_LIMBS = 324,
    BIG_LIMBS = BIG_CEILING_LIMBS + 4, /* room for a product on the way to a quotient */
    BIG_TEXT_BYTES = BIG_LIMBS * 20 + 1,
};

struct big {
    size_t size; /* limbs in use, the last of which is not 0 */
    uint64_t limb[BIG_LIMBS];
};

static inline void big_set(struct big *out, uint64_t value) {
    out->size = value != 0;
    out->limb[0] = value;
}

static inline bool big_is_zero(const struct big *a) {
    return a->size == 0;
}

/* The value, or UINT64_MAX if it is larger. */
static inline uint64_t big_clamp(const struct big *a) {
    return a->size > 1 ? UINT64_MAX : a->size ? a->limb[0] : 0;
}

/* Infinity if it is too large. */
double big_to_double(const struct big *a);

/* Copies only the limbs in use. */
static inline void big_copy(struct big *out, const struct big *a) {
    out->size = a->size;
    for (size_t i = 0; i < a->size; i++)
        out->limb[i] = a->limb[i];
}

static inline void big_set_wide(struct big *out, __uint128_t value) {
    const uint64_t low = (uint64_t)value, high = (uint64_t)(value >> 64);
    out->limb[0] = low;
    out->limb[1] = high;
    out->size = high ? 2 : low != 0;
}

/* For a number that fits 128 bits. */
static inline __uint128_t big_to_wide(const struct big *a) {
    return (__uint128_t)(a->size > 1 ? a->limb[1] : 0) << 64 | (a->size ? a->limb[0] : 0);
}

/* The number's limbs, with zeros after them up to `size`. */
static inline const uint64_t *big_padded(struct big *a, size_t size) {
    for (size_t i = a->size; i < size; i++)
        a->limb[i] = 0;
    return a->limb;
}

void big_from_limbs(struct big *out, const uint64_t *limb, size_t size);

/* Negative, zero or positive, as a is below, equal to or above b. */
int big_compare(const struct big *a, const struct big *b);

void big_add(struct big *out, const struct big *a, const struct big *b);
void big_add_small(struct big *sum, uint64_t value);

/* Gives 0 if b is the larger. */
void big_subtract(struct big *out, const struct big *a, const struct big *b);

/* out = floor(a * times / over) */
void big_scale(struct big *out, const struct big *a, uint64_t times, uint64_t over);

void big_add_scaled(struct big *sum, const struct big *a, uint64_t times);

/* floor(a / b), which must fit 64 bits. */
uint64_t big_quotient(const struct big *a, const struct big *b);

/* Just under 1 / a, as so many limbs after the point. They are no fewer than a has. */
void big_reciprocal(struct big *out, const struct big *a, size_t limbs);

/* Returns the remainder. */
uint64_t big_divide(struct big *a, uint64_t over);

/* Without leading zeros. */
static inline size_t big_bits(const struct big *a) {
    return a->size ? 64 * a->size - (size_t)__builtin_clzll(a->limb[a->size - 1]) : 0;
}

/* a mod 2^bits, a * 2^bits and floor(a / 2^bits). For the shifts, `out` must not be `a`. */
void big_keep_bits(struct big *a, size_t bits);
void big_shift_up(struct big *out, const struct big *a, size_t bits);
void big_shift_down(struct big *out, const struct big *a, size_t bits);

/* Reads digits, or digits "e" digits with an exponent of at most 9999. A number too large to
 * hold is cut to one that is still beyond the size of every possible job. */
bool big_parse(struct big *out, const char *text);

/* Writes the decimal digits and returns `out`, which needs BIG_TEXT_BYTES. */
char *big_format(const struct big *a, char *out);

/* ---- Bare arrays of a few limbs, for loops that cannot afford a call. Results wrap around. */

static ALWAYS_INLINE void limbs_copy(uint64_t *out, const uint64_t *a, size_t limbs) {
    for (size_t i = 0; i < limbs; i++)
        out[i] = a[i];
}

static ALWAYS_INLINE void limbs_add_scaled(uint64_t *sum, const uint64_t *a, uint64_t times,
                                           size_t limbs) {
    uint64_t carry = 0;
    for (size_t i = 0; i < limbs; i++) {
        const __uint128_t total = (__uint128_t)a[i] * times + sum[i] + carry;
        sum[i] = (uint64_t)total;
        carry = (uint64_t)(total >> 64);
    }
}

static ALWAYS_INLINE void limbs_subtract(uint64_t *from, const uint64_t *a, size_t limbs) {
    bool borrow = false;
    for (size_t i = 0; i < limbs; i++) {
        const bool is_short = from[i] < a[i] || (from[i] == a[i] && borrow);
        from[i] -= a[i] + borrow;
        borrow = is_short;
    }
}

static ALWAYS_INLINE bool limbs_are_below(const uint64_t *a, const uint64_t *b, size_t limbs) {
    size_t i = limbs - 1;
    while (i && a[i] == b[i])
        i--;
    return a[i] < b[i];
}

/* A sum of mostly small numbers, which stays in 64 bits while it can. All zeros is 0. */
struct tally {
    uint64_t recent;
    struct big carried;
};

static inline void tally_set(struct tally *tally, const struct big *value) {
    tally->recent = 0;
    big_copy(&tally->carried, value);
}

static inline void tally_add(struct tally *tally, uint64_t value) {
    if (value > UINT64_MAX - tally->recent) {
        big_add_small(&tally->carried, tally->recent);
        tally->recent = 0;
    }
    tally->recent += value;
}

/* The sum so far, which may be added to in place. */
static inline struct big *tally_total(struct tally *tally) {
    big_add_small(&tally->carried, tally->recent);
    tally->recent = 0;
    return &tally->carried;
}

/* ---- Sizes as messages show them, such as "6.23 GB". */

enum { SIZE_TEXT_BYTES = 32 };

/* `bytes` is a decimal number of any size. Returns `out`. */
const char *size_text(const char *bytes, char out[SIZE_TEXT_BYTES]);

const char *size_text_of(uint64_t bytes, char out[SIZE_TEXT_BYTES]);
/* As size_text(). */
const char *big_size_text(const struct big *bytes, char out[SIZE_TEXT_BYTES]);

#endif
