/* Ranks of any size within one word: core/stock.h for when 64 bits are too few. */
#ifndef PLAN_RANKS_H
#define PLAN_RANKS_H

#include "core/stock.h"
#include "core/stop.h"
#include "plan/big.h"

struct ranks;

/* NULL if memory ran out. Free it with free(). */
struct ranks *ranks_new(const struct stop *stop);

/* Turns to another stock, which is copied. Later calls may ask for any take up to the stock's. */
void ranks_load(struct ranks *ranks, const struct stock *stock);

/* These can take seconds, and return false if they were stopped. */

bool ranks_lines(struct ranks *ranks, unsigned take, struct big *lines);

/* Fills `path` with the kinds of the line at `rank`. */
bool ranks_to_path(struct ranks *ranks, unsigned take, const struct big *rank, uint16_t *path);

bool ranks_of_path(struct ranks *ranks, unsigned take, const uint16_t *path, struct big *rank);

/* The bytes of the units in all lines before `rank`, which may be one past the last. */
bool ranks_bytes_before(struct ranks *ranks, unsigned take, const struct big *rank,
                        struct big *bytes);

#endif
