#include "plan/series.h"

/* Turns row j - 1 of Pascal's triangle into row j, as far as column `last`. */
static void next_binomials(struct big *row, unsigned j, unsigned last) {
    if (j <= last)
        big_set(&row[j], j == 0);
    for (unsigned i = MIN(j, last); i > 0; i--)
        big_add(&row[i], &row[i], &row[i - 1]);
}

/* The lines of j units that use the kind at least once. Call it with j = 0, 1, 2... in turn. */
static void lines_using_kind(struct series_scratch *scratch, unsigned j, unsigned count,
                             struct big *lines) {
    next_binomials(scratch->binomials.term, j, count);
    big_convolve(lines, &scratch->binomials.term[1], &scratch->without.term[j ? j - 1 : 0],
                 MIN(count, j));
}

void series_copy(struct series *out, const struct series *series, unsigned take) {
    for (unsigned j = 0; j <= take; j++)
        big_copy(&out->term[j], &series->term[j]);
}

bool series_count(struct series *series, const struct stock *stock, struct series_scratch *scratch,
                  const struct stop *stop) {
    for (unsigned j = 0; j <= stock->take; j++)
        big_set(&series->term[j], j == 0);
    unsigned placed = 0;
    for (unsigned k = 0; k < stock->kinds; k++) {
        if (!stop_allows(stop))
            return false;
        placed += stock->kind[k].count;
        const unsigned last = MIN(stock->take, placed);
        series_copy(&scratch->without, series, last);
        for (unsigned j = 0; j <= last; j++) {
            struct big more;
            lines_using_kind(scratch, j, stock->kind[k].count, &more);
            big_add(&series->term[j], &series->term[j], &more);
        }
    }
    return true;
}

static void take_kind_out(const struct series *series, unsigned terms, unsigned count,
                          struct series_scratch *scratch) {
    for (unsigned j = 0; j < terms; j++) {
        struct big using;
        lines_using_kind(scratch, j, count, &using);
        big_subtract(&scratch->without.term[j], &series->term[j], &using);
    }
}

/* Drawing one unit loses just the lines that used all `count` of its kind:
 * C(j, count) * without[j - count] of term j. Stores the terms from `first` on in `out`. */
static void lose_lines(const struct series *series, unsigned first, unsigned take, unsigned count,
                       struct big *out, struct series_scratch *scratch) {
    take_kind_out(series, take - count, count, scratch);
    struct big places;
    big_set(&places, 1);
    for (unsigned j = count; j < take; j++) {
        if (j >= first) {
            struct big lost;
            big_convolve(&lost, &places, &scratch->without.term[j - count], 1);
            big_subtract(&out[j - first], &series->term[j], &lost);
        }
        big_scale(&places, &places, j + 1, j + 1 - count);
    }
}

void series_share(const struct series *series, unsigned take, unsigned count, struct big *lines,
                  struct series_scratch *scratch) {
    if (count < take)
        lose_lines(series, take - 1, take, count, lines, scratch);
    else
        big_copy(lines, &series->term[take - 1]);
}

void series_draw(struct series *series, unsigned take, unsigned count,
                 struct series_scratch *scratch) {
    if (count < take)
        lose_lines(series, 0, take, count, series->term, scratch);
}
