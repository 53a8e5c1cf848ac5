#include "core/big.h"

#include <assert.h>
#include <gmp.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static_assert(GMP_NUMB_BITS == 64, "limbs are handed to GMP as they are");

static void trim(struct big *a, size_t size) {
    while (size && !a->limb[size - 1])
        size--;
    a->size = size;
}

static void carry_into(struct big *a, size_t size, uint64_t carry) {
    assert(size < BIG_LIMBS);
    a->limb[size] = carry;
    trim(a, size + 1);
}

/* Whether it is below 2^127, so that the sum of two fits 128 bits. */
static bool is_narrow(const struct big *a) {
    return a->size < 2 || (a->size == 2 && !(a->limb[1] >> 63));
}

void big_from_limbs(struct big *out, const uint64_t *limb, size_t size) {
    for (size_t i = 0; i < size; i++)
        out->limb[i] = limb[i];
    trim(out, size);
}

double big_to_double(const struct big *a) {
    double value = 0;
    for (size_t i = a->size; i--;)
        value = value * 0x1p64 + (double)a->limb[i];
    return value;
}

int big_compare(const struct big *a, const struct big *b) {
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    for (size_t i = a->size; i--;)
        if (a->limb[i] != b->limb[i])
            return a->limb[i] < b->limb[i] ? -1 : 1;
    return 0;
}

void big_add(struct big *out, const struct big *a, const struct big *b) {
    if (is_narrow(a) && is_narrow(b)) {
        big_set_wide(out, big_to_wide(a) + big_to_wide(b));
        return;
    }
    const struct big *longer = a->size < b->size ? b : a, *shorter = longer == a ? b : a;
    carry_into(out, longer->size,
               mpn_add(out->limb, longer->limb, (mp_size_t)longer->size, shorter->limb,
                       (mp_size_t)shorter->size));
}

void big_add_small(struct big *sum, uint64_t value) {
    if (is_narrow(sum))
        big_set_wide(sum, big_to_wide(sum) + value);
    else
        carry_into(sum, sum->size, mpn_add_1(sum->limb, sum->limb, (mp_size_t)sum->size, value));
}

void big_subtract(struct big *out, const struct big *a, const struct big *b) {
    if (big_compare(a, b) <= 0) {
        big_set(out, 0);
    } else if (a->size <= 2) {
        big_set_wide(out, big_to_wide(a) - big_to_wide(b));
    } else {
        mpn_sub(out->limb, a->limb, (mp_size_t)a->size, b->limb, (mp_size_t)b->size);
        trim(out, a->size);
    }
}

void big_reciprocal(struct big *out, const struct big *a, size_t limbs) {
    uint64_t ones[BIG_LIMBS], remainder[BIG_LIMBS];
    memset(ones, UINT8_MAX, limbs * sizeof *ones);
    mpn_tdiv_qr(out->limb, remainder, 0, ones, (mp_size_t)limbs, a->limb, (mp_size_t)a->size);
    big_from_limbs(out, out->limb, limbs - a->size + 1);
}

uint64_t big_divide(struct big *a, uint64_t over) {
    const uint64_t remainder = mpn_divrem_1(a->limb, 0, a->limb, (mp_size_t)a->size, over);
    trim(a, a->size);
    return remainder;
}

/* False if the product does not fit. */
static bool multiply_wide(__uint128_t a, uint64_t times, __uint128_t *product) {
    const __uint128_t low = (__uint128_t)(uint64_t)a * times;
    const __uint128_t high = (a >> 64) * times + (low >> 64);
    *product = high << 64 | (uint64_t)low;
    return !(high >> 64);
}

void big_scale(struct big *out, const struct big *a, uint64_t times, uint64_t over) {
    __uint128_t product;
    if (a->size <= 2 && multiply_wide(big_to_wide(a), times, &product)) {
        big_set_wide(out, over == 1 ? product : product / over);
        return;
    }
    carry_into(out, a->size, mpn_mul_1(out->limb, a->limb, (mp_size_t)a->size, times));
    if (over != 1)
        big_divide(out, over);
}

void big_add_scaled(struct big *sum, const struct big *a, uint64_t times) {
    struct big product;
    big_scale(&product, a, times, 1);
    big_add(sum, sum, &product);
}

uint64_t big_quotient(const struct big *a, const struct big *b) {
    assert(!big_is_zero(b));
    if (a->size < b->size)
        return 0;
    if (a->size <= 2)
        return (uint64_t)(big_to_wide(a) / big_to_wide(b));
    uint64_t quotient[BIG_LIMBS], remainder[BIG_LIMBS];
    mpn_tdiv_qr(quotient, remainder, 0, a->limb, (mp_size_t)a->size, b->limb, (mp_size_t)b->size);
    return quotient[0];
}

void big_keep_bits(struct big *a, size_t bits) {
    if (a->size <= bits / 64)
        return;
    a->limb[bits / 64] &= ((uint64_t)1 << bits % 64) - 1;
    trim(a, bits / 64 + 1);
}

void big_shift_up(struct big *out, const struct big *a, size_t bits) {
    const size_t limbs = bits / 64;
    memset(out->limb, 0, limbs * sizeof *out->limb);
    memcpy(out->limb + limbs, a->limb, a->size * sizeof *a->limb);
    trim(out, limbs + a->size);
    big_scale(out, out, (uint64_t)1 << bits % 64, 1);
}

void big_shift_down(struct big *out, const struct big *a, size_t bits) {
    const size_t limbs = bits / 64 < a->size ? bits / 64 : a->size;
    big_from_limbs(out, a->limb + limbs, a->size - limbs);
    big_scale(out, out, 1, (uint64_t)1 << bits % 64);
}

static void append_digit(struct big *a, int digit) {
    if (a->size >= BIG_CEILING_LIMBS)
        return;
    big_scale(a, a, 10, 1);
    big_add_small(a, (uint64_t)digit);
}

bool big_parse(struct big *out, const char *text) {
    static const char decimal[] = "0123456789";
    const size_t digits = strspn(text, decimal);
    unsigned long exponent = 0;
    if (text[digits]) {
        const char *power = text + digits + 1;
        if (text[digits] != 'e' || !*power || power[strspn(power, decimal)])
            return false;
        exponent = strtoul(power, NULL, 10);
    }
    if (!digits || exponent > 9999)
        return false;
    big_set(out, 0);
    for (size_t i = 0; i < digits + exponent; i++)
        append_digit(out, i < digits ? text[i] - '0' : 0);
    return true;
}

char *big_format(const struct big *a, char *out) {
    uint64_t group[BIG_TEXT_BYTES / 19 + 1];
    size_t groups = 0;
    struct big rest;
    big_copy(&rest, a);
    do
        group[groups++] = big_divide(&rest, UINT64_C(10000000000000000000));
    while (!big_is_zero(&rest));

    char *end = out + sprintf(out, "%" PRIu64, group[--groups]);
    while (groups)
        end += sprintf(end, "%019" PRIu64, group[--groups]);
    return out;
}

const char *big_size_text(const struct big *bytes, char out[SIZE_TEXT_BYTES]) {
    char digits[BIG_TEXT_BYTES];
    return size_text(big_format(bytes, digits), out);
}

/* Works on the digits, so that no size is too large and the locale has no say. */
const char *size_text(const char *bytes, char out[SIZE_TEXT_BYTES]) {
    static const char prefixes[] = "kMGTPE";
    const size_t digits = strlen(bytes), power = digits ? (digits - 1) / 3 : 0;
    const int whole = (int)(digits - 3 * power);
    if (!power)
        snprintf(out, SIZE_TEXT_BYTES, "%.3s B", bytes);
    else if (power < sizeof prefixes)
        snprintf(out, SIZE_TEXT_BYTES, "%.*s%s%.*s %cB", whole, bytes, whole < 3 ? "." : "",
                 3 - whole, bytes + whole, prefixes[power - 1]);
    else
        snprintf(out, SIZE_TEXT_BYTES, "%c.%.2se%u B", *bytes, bytes + 1, (unsigned)(digits - 1));
    return out;
}

const char *size_text_of(uint64_t bytes, char out[SIZE_TEXT_BYTES]) {
    char digits[SIZE_TEXT_BYTES];
    snprintf(digits, sizeof digits, "%" PRIu64, bytes);
    return size_text(digits, out);
}
