/* The rows that a parse has passed, and which of them a new row should copy from.
 *
 * A source is an earlier row whose lines start with as many bytes. Its lines then lie a constant
 * distance back, for as long as both rows have the same units. The best has them all: the twin or,
 * where units repeat, a row below the last sibling. Failing that, the latest such row is a cousin,
 * and lacks a few. */
#ifndef ENCODE_HISTORY_H
#define ENCODE_HISTORY_H

#include "tree/row.h"

enum {
    HISTORY_MAX_LEVELS = 64,
    HISTORY_ROWS = RAGGED_PIECE_ROWS,
    HISTORY_LINES = 1 << 18,
    HISTORY_PATH_ENTRIES = 8 * HISTORY_ROWS,
    HISTORY_WIDTHS = 1 << 10,
};

/* How many units two rows have in common from the start, up to `most`. */
static inline uint32_t equal_units(const uint32_t *a, const uint32_t *b, uint32_t most) {
    enum { STEP = 4 };
    uint32_t count = 0;
    while (count + STEP <= most && memcmp(a + count, b + count, STEP * sizeof *a) == 0)
        count += STEP;
    while (count < most && a[count] == b[count])
        count++;
    return count;
}

struct past_row {
    uint32_t position;    /* of its first line, in the piece's text */
    uint32_t start_bytes; /* of each line, before its last unit */
    uint32_t first_line;  /* among the history's units, which it shares with its twin */
    uint32_t lines;
};

/* Small enough to travel in registers. */
struct row_source {
    const struct past_row *row;       /* NULL if there is none */
    uint16_t first_level, last_level; /* at which the two paths differ */
    bool is_twin;                     /* and so has just the same units */
};

/* Call history_start() first. When it is full, it starts afresh. */
struct history {
    unsigned levels; /* of a row's path, below the piece's node */
    bool gets_every_row;
    uint32_t rows, lines;
    struct row_source last_source;
    uint32_t first_row[HISTORY_MAX_LEVELS];       /* by level: below the last row's unit there */
    uint32_t hash;                                /* of the last row's path */
    uint32_t weight[HISTORY_MAX_LEVELS];          /* by level: of its unit, in a hash */
    uint32_t hash_before[HISTORY_MAX_LEVELS + 1]; /* by level: the sum over those above */
    struct past_row row[HISTORY_ROWS];
    uint32_t unit[HISTORY_LINES + BLOCK_COPY_BYTES];
    uint32_t path[HISTORY_PATH_ENTRIES + BLOCK_COPY_BYTES];
    /* Rows by a hash. What they say is checked, so they are never cleared. */
    uint16_t by_path[UINT16_MAX + 1], by_width[HISTORY_WIDTHS];
};

static inline const uint32_t *history_units(const struct history *history,
                                            const struct past_row *row) {
    return history->unit + row->first_line;
}

/* There are at most HISTORY_MAX_LEVELS. Twins are found only if it is given every row. */
void history_start(struct history *history, unsigned levels, bool gets_every_row);

/* Adds a row, and returns its source. Its path parts from the last row's at `fork_level`. */
struct row_source history_add(struct history *history, const struct row *row, uint32_t position,
                              unsigned fork_level);

#endif
