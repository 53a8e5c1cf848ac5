/* Ranks of any size within one word: core/stock.h for when 64 bits are too few. */
#ifndef PLAN_RANKS_H
#define PLAN_RANKS_H

#include "core/stock.h"
#include "plan/big.h"

struct ranks;

/* NULL if memory ran out. Free it with free(). */
struct ranks *ranks_new(void);

/* Turns to another stock, which is copied. Later calls may ask for any take up to the stock's. */
void ranks_load(struct ranks *ranks, const struct stock *stock);

void ranks_lines(struct ranks *ranks, unsigned take, struct big *lines);

/* Fills `path` with the kinds of the line at `rank`. */
void ranks_to_path(struct ranks *ranks, unsigned take, const struct big *rank, uint16_t *path);

void ranks_of_path(struct ranks *ranks, unsigned take, const uint16_t *path, struct big *rank);

/* The bytes of the units in all lines before `rank`, which may be one past the last. */
void ranks_bytes_before(struct ranks *ranks, unsigned take, const struct big *rank,
                        struct big *bytes);

#endif
