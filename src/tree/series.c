#include "tree/series.h"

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
    if (size && mpn_add_n(sum->limb, sum->limb, a.limb, (mp_size_t)size)) {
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
    const size_t end_limb = MIN(a.size, end * stride);
    __uint128_t carry = 0;
    for (size_t i = 0; i <= stride; i++, carry >>= 64) {
        for (size_t at = first * stride + i; i < stride && at < end_limb; at += stride)
            carry += a.limb[at];
        sum->limb[i] = (uint64_t)carry;
    }
    big_from_limbs(sum, sum->limb, stride + 1);
}

enum {
    OWN_SERIES = 2,      /* `powers` and `without` */
    WORK_A_PRODUCT = 24, /* what a product costs apart from its limbs */
    WORK_A_CHECK = 1 << 20,
};

/* ---- Memory */

static size_t binomial_limbs(unsigned places) {
    return places / 64 + 2;
}

size_t series_memory(struct series_size size, bool with_bytes, size_t count) {
    const size_t terms = (count + OWN_SERIES) * (size.places + 1) + 1;
    const size_t term_limbs = (with_bytes ? 2 : 1) * size.columns * size.stride;
    return terms * (sizeof(struct term) + term_limbs * sizeof(uint64_t)) +
           (size.places + 1) *
               (sizeof(struct polynomial) + binomial_limbs(size.places) * sizeof(uint64_t));
}

static size_t capacity_of(const struct series_space *space) {
    return space->size.columns * space->size.stride;
}

static void *claim(uint8_t **memory, size_t size) {
    *memory += size;
    return *memory - size;
}

static struct term claim_term(const struct series_space *space, uint8_t **memory) {
    const size_t size = capacity_of(space) * sizeof(uint64_t);
    struct term term = {.lines.limb = claim(memory, size)};
    term.bytes.limb = claim(memory, space->with_bytes ? size : 0);
    return term;
}

size_t series_bytes(const struct series_space *space) {
    return series_memory(space->size, space->with_bytes, 1) -
           series_memory(space->size, space->with_bytes, 0);
}

struct series series_claim(const struct series_space *space, uint8_t **memory) {
    const struct series series = {claim(memory, (space->size.places + 1) * sizeof(struct term)), 0};
    for (unsigned j = 0; j <= space->size.places; j++)
        series.term[j] = claim_term(space, memory);
    return series;
}

void series_lay_out(struct series_space *space, void *memory, struct series *series, size_t count) {
    const unsigned places = space->size.places;
    uint8_t *next = memory;
    for (size_t i = 0; i < count; i++)
        series[i] = series_claim(space, &next);
    space->powers = series_claim(space, &next);
    space->without = series_claim(space, &next);
    space->product = claim_term(space, &next);
    space->binomial = claim(&next, (places + 1) * sizeof *space->binomial);
    for (unsigned i = 0; i <= places; i++)
        space->binomial[i].limb = claim(&next, binomial_limbs(places) * sizeof(uint64_t));
    space->binomial[0].limb[0] = space->binomial[0].size = 1;
    space->binomial_row = space->last_binomial = 0;
}

/* ---- Terms */

static void clear_term(struct term *term) {
    term->lines.size = term->bytes.size = 0;
}

/* Sets `out` to the series' term j. */
static void copy_term(const struct series_space *space, struct term *out,
                      const struct series *series, unsigned j) {
    if (j > series->last) {
        clear_term(out);
        return;
    }
    polynomial_copy(&out->lines, series->term[j].lines, capacity_of(space));
    polynomial_copy(&out->bytes, series->term[j].bytes, capacity_of(space));
}

static inline struct polynomial scaled(const struct series_space *space, struct polynomial times,
                                       struct polynomial a, struct polynomial *storage) {
    if (polynomial_is_one(times))
        return a;
    if (polynomial_is_one(a))
        return times;
    storage->size = 0;
    polynomial_add_product(storage, PLUS, times, a, capacity_of(space));
    return *storage;
}

/* Work on bytes does not count towards the limit, so --count and a write accept the same jobs. */
static inline void add_product(struct series_space *space, struct term *sum, enum sign sign,
                               struct polynomial times, const struct term *a,
                               const struct term *b) {
    const size_t capacity = capacity_of(space);
    if (!a->lines.size || !b->lines.size || space->is_halted)
        return;
    const struct polynomial lines = scaled(space, times, a->lines, &space->product.lines);
    space->work +=
        WORK_A_PRODUCT + polynomial_add_product(&sum->lines, sign, lines, b->lines, capacity);
    if (space->with_bytes) {
        const struct polynomial bytes = scaled(space, times, a->bytes, &space->product.bytes);
        polynomial_add_product(&sum->bytes, sign, lines, b->bytes, capacity);
        polynomial_add_product(&sum->bytes, sign, bytes, b->lines, capacity);
    }
    if (space->work >= space->next_check) {
        space->next_check = space->work + WORK_A_CHECK;
        space->is_halted = space->work > space->work_limit || !stop_allows(space->stop);
    }
}

/* Has row j of Pascal's triangle ready as far as column `last`. Rows mostly come in turn. */
static void need_binomials(struct series_space *space, unsigned j, unsigned last) {
    struct polynomial *row = space->binomial;
    const size_t capacity = binomial_limbs(j);
    unsigned known = j == space->binomial_row ? space->last_binomial : 0;
    if (j == space->binomial_row + 1) {
        known = MIN(last, space->last_binomial);
        for (unsigned i = known; i > 0; i--)
            polynomial_add(&row[i], row[i - 1], capacity);
    }
    for (; known < last; known++) {
        polynomial_copy(&row[known + 1], row[known], capacity);
        polynomial_scale(&row[known + 1], j - known, known + 1, capacity);
    }
    space->binomial_row = j;
    space->last_binomial = known;
}

/* Adds or subtracts C(j, i) * a[i] * b[j - i], for each i from `least` to `most`. */
static void add_products(struct series_space *space, struct term *sum, enum sign sign, unsigned j,
                         const struct series *a, unsigned least, unsigned most,
                         const struct series *b) {
    least = MAX(least, j - MIN(j, b->last));
    most = MIN(MIN(most, j), a->last);
    if (least > most || space->is_halted)
        return;
    need_binomials(space, j, least == j ? 0 : MIN(most, j - 1));
    for (unsigned i = least; i <= most; i++)
        add_product(space, sum, sign, space->binomial[i == j ? 0 : i], &a->term[i],
                    &b->term[j - i]);
}

/* ---- Series */

void series_set_empty(struct series *series) {
    clear_term(&series->term[0]);
    series->term[0].lines.limb[0] = series->term[0].lines.size = 1;
    series->last = 0;
}

void series_shift(const struct series_space *space, struct series *out, const struct series *series,
                  int shift, unsigned first) {
    out->last = space->size.places;
    for (unsigned j = first; j <= out->last; j++) /* below 0, it wraps around to beyond the last */
        copy_term(space, &out->term[j], series, j - (unsigned)shift);
}

void series_clear_spellings(struct series_space *space) {
    series_set_empty(&space->powers);
    clear_term(&space->powers.term[++space->powers.last]);
}

void series_add_spellings(struct series_space *space, size_t column, uint64_t spellings,
                          uint64_t bytes) {
    struct term *sum = &space->powers.term[1];
    if (column >= space->size.columns)
        return;
    polynomial_add_small(&sum->lines, column * space->size.stride, spellings, capacity_of(space));
    if (space->with_bytes)
        polynomial_add_small(&sum->bytes, column * space->size.stride, bytes, capacity_of(space));
}

static void need_powers(struct series_space *space, unsigned count) {
    struct series *powers = &space->powers;
    for (; powers->last < MIN(count, space->size.places); powers->last++) {
        struct term *next = &powers->term[powers->last + 1];
        clear_term(next);
        add_product(space, next, PLUS, space->binomial[0], &powers->term[1], next - 1);
    }
}

static void swap(struct series *a, struct series *b) {
    const struct series was = *a;
    *a = *b;
    *b = was;
}

void series_set_endless(struct series_space *space, struct series *series) {
    need_powers(space, space->size.places);
    swap(series, &space->powers);
}

/* The lines that use the kind in hand at least `least` times. `out` is not `series`. */
static void lines_using_kind(struct series_space *space, struct series *out,
                             const struct series *series, unsigned least, unsigned count) {
    need_powers(space, count);
    out->last = MIN(space->size.places, series->last + count);
    for (unsigned j = 0; j <= out->last; j++) {
        clear_term(&out->term[j]);
        add_products(space, &out->term[j], PLUS, j, &space->powers, least, count, series);
    }
}

/* `more` has at least as many terms. */
static void add_series(const struct series_space *space, struct series *sum,
                       const struct series *more) {
    for (unsigned j = 0; j <= more->last; j++) {
        if (j > sum->last)
            clear_term(&sum->term[j]);
        polynomial_add(&sum->term[j].lines, more->term[j].lines, capacity_of(space));
        polynomial_add(&sum->term[j].bytes, more->term[j].bytes, capacity_of(space));
    }
    sum->last = more->last;
}

void series_add_kind(struct series_space *space, struct series *series, unsigned count,
                     unsigned least) {
    lines_using_kind(space, &space->without, series, MAX(least, 1), count);
    if (least)
        swap(series, &space->without);
    else
        add_series(space, series, &space->without);
}

/* The lines that use just m of the kinds come from those that use m - 1, and there are C(kinds, m)
 * ways to pick them. No line uses more kinds than it has places, however many there are. */
void series_add_kinds(struct series_space *space, struct series *series, uint32_t kinds,
                      unsigned count, struct series spare[2]) {
    const struct series *fewer = series;
    for (unsigned m = 1; m <= MIN(kinds, space->size.places) && !space->is_halted; m++) {
        struct series *more = &spare[m % 2];
        lines_using_kind(space, more, fewer, 1, count);
        for (unsigned j = 0; j <= more->last; j++) {
            polynomial_scale(&more->term[j].lines, kinds - m + 1, m, capacity_of(space));
            polynomial_scale(&more->term[j].bytes, kinds - m + 1, m, capacity_of(space));
            space->work += 4 * more->term[j].lines.size;
        }
        add_series(space, series, more);
        fewer = more;
    }
}

/* The new link is followed by the lines of the chain without it or, if it may repeat, with it. */
void series_step_chain(struct series_space *space, struct series *series, enum sign sign,
                       bool may_repeat) {
    const unsigned places = space->size.places;
    const bool uses_results = (sign == PLUS) == may_repeat;
    while (series->last < places)
        clear_term(&series->term[++series->last]);
    for (unsigned i = 0; i < places; i++) {
        struct term *term = &series->term[uses_results ? i + 1 : places - i];
        add_product(space, term, sign, space->binomial[0], &space->powers.term[1], term - 1);
    }
}

void series_add_choice(struct series_space *space, struct series *series) {
    struct series *out = &space->without;
    out->last = series->last;
    for (unsigned j = 0; j <= series->last; j++) {
        clear_term(&out->term[j]);
        add_product(space, &out->term[j], PLUS, space->binomial[0], &space->powers.term[1],
                    &series->term[j]);
    }
    swap(series, out);
}

/* Drawing one unit loses just the lines that used all `count` of its kind. */
void series_draw(struct series_space *space, struct series *out, const struct series *series,
                 unsigned count, unsigned first) {
    struct series *without = &space->without;
    const unsigned last = MIN(space->size.places, series->last);
    need_powers(space, count);
    without->last = last - MIN(count, last);
    for (unsigned j = 0; j <= without->last; j++) {
        copy_term(space, &without->term[j], series, j);
        add_products(space, &without->term[j], MINUS, j, &space->powers, 1, count, without);
    }
    for (unsigned j = first; j <= last; j++) {
        copy_term(space, &out->term[j], series, j);
        add_products(space, &out->term[j], MINUS, j, &space->powers, count, count, without);
    }
    out->last = last;
}

const struct term *series_combine(struct series_space *space, const struct series *a,
                                  const struct series *b) {
    struct term *sum = &space->without.term[0];
    clear_term(sum);
    add_products(space, sum, PLUS, space->size.places, a, 0, a->last, b);
    return sum;
}
