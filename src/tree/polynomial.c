#include "tree/polynomial.h"

#include "core/bounds.h"

#include <gmp.h>
#include <string.h>

/* Makes `size` limbs valid, as far as there is room. */
static void widen(struct polynomial *a, size_t size, size_t capacity) {
    size = MIN(size, capacity);
    for (size_t i = a->size; i < size; i++)
        a->limb[i] = 0;
    a->size = size;
}

static void trim(struct polynomial *a) {
    while (a->size && !a->limb[a->size - 1])
        a->size--;
}

static void carry_from(struct polynomial *a, size_t at, uint64_t carry) {
    for (; carry && at < a->size; at++)
        carry = (a->limb[at] += carry) < carry;
}

static void borrow_from(struct polynomial *a, size_t at, uint64_t borrow) {
    for (; borrow && at < a->size; at++)
        borrow = __builtin_sub_overflow(a->limb[at], borrow, &a->limb[at]);
}

void polynomial_copy(struct polynomial *out, struct polynomial a, size_t capacity) {
    out->size = MIN(a.size, capacity);
    if (out->limb != a.limb && out->size)
        memcpy(out->limb, a.limb, out->size * sizeof *a.limb);
    trim(out);
}

void polynomial_add_small(struct polynomial *sum, size_t offset, uint64_t value, size_t capacity) {
    widen(sum, MAX(sum->size, offset + 1) + 1, capacity);
    carry_from(sum, offset, value);
    trim(sum);
}

void polynomial_add(struct polynomial *sum, struct polynomial a, size_t capacity) {
    const size_t size = MIN(a.size, capacity);
    if (sum->size < size || sum->size > capacity)
        widen(sum, MAX(sum->size, size), capacity);
    /* Most are binomials of a few limbs, which are not worth a call. */
    __uint128_t carry = 0;
    for (size_t i = 0; i < size; i++, carry >>= 64)
        sum->limb[i] = (uint64_t)(carry += (__uint128_t)sum->limb[i] + a.limb[i]);
    if (carry) {
        widen(sum, sum->size + 1, capacity);
        carry_from(sum, size, 1);
    }
    trim(sum);
}

size_t polynomial_add_product(struct polynomial *sum, enum sign sign, struct polynomial a,
                              struct polynomial b, size_t capacity) {
    if (!a.size || !b.size)
        return 0;
    widen(sum, sign == PLUS ? MAX(sum->size, a.size + b.size) + 1 : sum->size, capacity);
    struct polynomial out = *sum; /* so that it stays in registers across the calls */
    size_t work = a.size;
    for (size_t i = 0; i < MIN(a.size, out.size); i++) {
        if (!a.limb[i])
            continue;
        const size_t size = MIN(b.size, out.size - i);
        if (sign == PLUS)
            carry_from(&out, i + size,
                       mpn_addmul_1(out.limb + i, b.limb, (mp_size_t)size, a.limb[i]));
        else
            borrow_from(&out, i + size,
                        mpn_submul_1(out.limb + i, b.limb, (mp_size_t)size, a.limb[i]));
        work += size;
    }
    trim(&out);
    sum->size = out.size;
    return work;
}

void polynomial_scale(struct polynomial *a, uint64_t times, uint64_t over, size_t capacity) {
    if (!a->size || times == over)
        return;
    widen(a, a->size + 1, capacity);
    mpn_mul_1(a->limb, a->limb, (mp_size_t)a->size, times);
    mpn_divexact_1(a->limb, a->limb, (mp_size_t)a->size, over);
    trim(a);
}

void polynomial_sum(struct polynomial a, size_t stride, size_t first, size_t end, struct big *sum) {
    big_set(sum, 0);
    for (size_t at = first * stride; at < MIN(a.size, end * stride); at += stride) {
        struct big coefficient;
        big_from_limbs(&coefficient, a.limb + at, MIN(stride, a.size - at));
        big_add(sum, sum, &coefficient);
    }
}
