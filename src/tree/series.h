/* The arithmetic of counting lines: exponential generating functions.
 *
 * Term j of a stock's series is its lines of j units, as a polynomial in y whose powers are their
 * lengths. If the spellings of a kind add up to the polynomial S, and there are c of it, then
 *
 *     with[j] = sum over i from 0 to c of C(j, i) * S^i * without[j - i]
 *
 * adds that kind: i of the j places get it, and the other kinds get the rest. Solving for `without`
 * takes it out again. Either costs c products a term, so a step down the tree never recounts the
 * other kinds. If no length is limited, all lengths are 0 and each polynomial is one number.
 *
 * A term can carry the bytes of its lines too. Those of a product are each side's bytes times the
 * other side's lines. */
#ifndef TREE_SERIES_H
#define TREE_SERIES_H

#include "core/big.h"
#include "core/stop.h"

/* ---- A polynomial with natural coefficients, packed into one long number: each coefficient has
 * the same few limbs, the stride. Adding and multiplying the numbers then does the same to the
 * polynomials, as long as no coefficient of the result outgrows its limbs. With a stride of 1:
 *
 *     1 + 2y    is the limbs 1, 2    and its square is 1, 4, 4
 *
 * A result is cut off after `capacity` limbs, which drops the high powers of y. */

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

/* ---- Series */

struct term {
    struct polynomial lines, bytes;
};

struct series {
    struct term *term;
    unsigned last; /* the terms after this one are 0, whatever they hold */
};

/* How far series go, and so what memory they take. */
struct series_size {
    unsigned places; /* the last term */
    size_t columns;  /* the powers of y */
    size_t stride;   /* the limbs of a coefficient */
};

/* What all the series of one count share. */
struct series_space {
    /* Results are worked out this far. The places and columns may be lowered after the layout. */
    struct series_size size;
    bool with_bytes;

    /* Once it is stopped or over its limit, nothing is worked out, and results are of no use. */
    const struct stop *stop;
    uint64_t work, work_limit, next_check;
    bool is_halted;

    struct series powers; /* of the S in hand */
    struct series without;
    struct term product;
    struct polynomial *binomial; /* C(binomial_row, i), for i up to `last_binomial` */
    unsigned binomial_row, last_binomial;
};

/* Halts the space at once if the work that lies ahead would take it over its limit. */
static inline void series_foresee(struct series_space *space, uint64_t work_ahead) {
    if (space->work + work_ahead <= space->work_limit)
        return;
    space->work += work_ahead;
    space->is_halted = true;
}

/* The memory for a space and `count` series. */
size_t series_memory(struct series_size size, bool with_bytes, size_t count);

/* Shares that memory out. The space's `size` and `with_bytes` must be set. */
void series_lay_out(struct series_space *space, void *memory, struct series *series, size_t count);

/* The memory of one more series, and that series, which moves `memory` on by as much. */
size_t series_bytes(const struct series_space *space);
struct series series_claim(const struct series_space *space, uint8_t **memory);

/* Makes term j that of `series` at j - `shift`, for j from `first` up to the space's places. */
void series_shift(const struct series_space *space, struct series *out, const struct series *series,
                  int shift, unsigned first);

/* The series of no kinds: one line, of no units. */
void series_set_empty(struct series *series);

/* S starts as 0, and is built up from spellings whose length is `column`. */
void series_clear_spellings(struct series_space *space);
void series_add_spellings(struct series_space *space, size_t column, uint64_t spellings,
                          uint64_t bytes);

/* These work with that S, and with terms up to the space's places. `spare` series lose their
 * contents. */

/* The series of a kind that never runs out: the powers of S. */
void series_set_endless(struct series_space *space, struct series *series);

/* Adds `kinds` kinds, each of which a line may use up to `count` times. */
void series_add_kinds(struct series_space *space, struct series *series, uint32_t kinds,
                      unsigned count, struct series spare[2]);

/* Adds one kind, which a line may use up to `count` times, and must use `least` times. */
void series_add_kind(struct series_space *space, struct series *series, unsigned count,
                     unsigned least);

/* Adds a link to the front of a chain (chain_sums.h), or takes it off. */
void series_step_chain(struct series_space *space, struct series *series, enum sign sign,
                       bool may_repeat);

/* Adds a place, apart from those that the terms count, which holds any of the spellings. */
void series_add_choice(struct series_space *space, struct series *series);

/* Draws one unit from a kind that has `count`, which is no more than the places. Only the terms
 * from `first` on are set. `out` may be `series`. */
void series_draw(struct series_space *space, struct series *out, const struct series *series,
                 unsigned count, unsigned first);

/* The last term of the series of two stocks together. It lasts until the next call. */
const struct term *series_combine(struct series_space *space, const struct series *a,
                                  const struct series *b);

#endif
