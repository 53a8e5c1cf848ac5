/* Counts lines that take only some of a word's units when units repeat.
 *
 * Term j of a stock's series is its number of lines of j units. Adding a kind of count c is a
 * product of exponential generating functions:
 *
 *     with[j] = sum over i from 0 to c of C(j, i) * without[j - i]
 *
 * and solving that for `without` takes a kind out again. Either costs c products a term, so a step
 * down the tree never recounts the other kinds. */
#ifndef PLAN_SERIES_H
#define PLAN_SERIES_H

#include "core/stock.h"
#include "core/stop.h"
#include "plan/big.h"

struct series {
    struct big term[WORD_MAX_UNITS + 1];
};

struct series_scratch {
    struct series without, binomials;
};

/* Sets the terms up to the stock's take. False if it was stopped. */
bool series_count(struct series *series, const struct stock *stock, struct series_scratch *scratch,
                  const struct stop *stop);

/* The lines of `take` units that start with a kind of this count. */
void series_share(const struct series *series, unsigned take, unsigned count, struct big *lines,
                  struct series_scratch *scratch);

/* Updates the terms below `take` for one unit drawn from a kind of this count. */
void series_draw(struct series *series, unsigned take, unsigned count,
                 struct series_scratch *scratch);

void series_copy(struct series *out, const struct series *series, unsigned take);

#endif
