/* Chooses the subtree that becomes the next piece, and the form that the piece takes. */
#ifndef PLAN_CUTTER_H
#define PLAN_CUTTER_H

#include "core/chunk.h"
#include "plan/sections.h"

/* What the choice depends on. Each call may move the sections' node. */
struct cutter {
    struct sections *sections;
    const struct chunk *draft; /* that the piece is for */
    size_t chunk_size;
    size_t room; /* at most that: no later piece is started which would take the draft past it */
    uint64_t most_lines; /* that the piece may have */
    struct error *error;
};

struct planned_piece {
    struct extent extent;
    enum piece_form form;
};

/* Goes up for as long as the subtree still fits a chunk. */
void cutter_widen(const struct cutter *cutter);

/* Goes down to the first subtree that may be a piece, or start a span. One line always may. False
 * on failure. */
bool cutter_narrow(const struct cutter *cutter, struct planned_piece *planned);

/* Whether it may go into the draft. */
bool cutter_has_room(const struct cutter *cutter, struct planned_piece planned);

/* A span also takes as many of the node's next siblings as the draft has room for, and the
 * node ends on the last of them. */
void cutter_write(const struct cutter *cutter, struct planned_piece planned, struct piece *piece);

/* Moves to the subtree that follows. False if the section has none. */
bool cutter_step(const struct cutter *cutter);

#endif
