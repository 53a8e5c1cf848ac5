/* Writes a piece one line at a time. It takes any piece, and builds the tables for the fast way. */
#ifndef CPU_STEPPER_H
#define CPU_STEPPER_H

#include "core/piece.h"

struct stepper {
    struct bytes line; /* the current one */

    struct units units;
    const uint8_t *unit_text;
    struct bytes join, ending;           /* the suffix, and the newline */
    uint16_t order[WORD_MAX_UNITS];      /* the line's kinds, then the units left over, sorted */
    uint32_t column[WORD_MAX_UNITS + 1]; /* at which each position starts */
    uint8_t text[LINE_MAX_BYTES + JOIN_MAX_BYTES];
};

/* Goes to the piece's first line, spelled with `labels`. */
void stepper_start(struct stepper *stepper, const struct piece *piece, const uint8_t *labels);

/* False after the last line. */
bool stepper_next(struct stepper *stepper);

#endif
