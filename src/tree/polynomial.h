/* A polynomial with natural coefficients, packed into one long number: each coefficient has the
 * same few limbs, the stride. Adding and multiplying the numbers then does the same to the
 * polynomials, as long as no coefficient of the result outgrows its limbs. With a stride of 1:
 *
 *     1 + 2y    is the limbs 1, 2    and its square is 1, 4, 4
 *
 * A result is cut off after `capacity` limbs, which drops the high powers of y. */
#ifndef TREE_POLYNOMIAL_H
#define TREE_POLYNOMIAL_H

#include "core/big.h"

struct polynomial {
    uint64_t *limb;
    size_t size; /* limbs in use, the last of which is not 0 */
};

static inline bool polynomial_is_one(struct polynomial a) {
    return a.size == 1 && a.limb[0] == 1;
}

void polynomial_copy(struct polynomial *out, struct polynomial a, size_t capacity);

/* Adds `value` times the power of y whose coefficient starts at limb `offset`. */
void polynomial_add_small(struct polynomial *sum, size_t offset, uint64_t value, size_t capacity);

void polynomial_add(struct polynomial *sum, struct polynomial a, size_t capacity);

enum sign { PLUS, MINUS };

/* Adds or subtracts a * b, and returns the work done, in products of limbs. It is quick if few of
 * a's limbs are other than 0. `sum` is neither of the two. */
size_t polynomial_add_product(struct polynomial *sum, enum sign sign, struct polynomial a,
                              struct polynomial b, size_t capacity);

/* Each coefficient must divide evenly. */
void polynomial_scale(struct polynomial *a, uint64_t times, uint64_t over, size_t capacity);

/* The sum of the coefficients of the powers from `first` up to `end`. */
void polynomial_sum(struct polynomial a, size_t stride, size_t first, size_t end, struct big *sum);

#endif
