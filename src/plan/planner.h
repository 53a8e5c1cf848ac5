/* Cuts the selected lines into pieces, and packs those into chunks.
 *
 * The next piece is always the largest whole subtree that starts at the next line, fits a chunk and
 * ends within the selection; where rules are still cutting lines, its next siblings join it in a
 * span. The ends of a range thus need no pieces of a special sort, and chunks depend on nothing but
 * the job and the position at which they start, which is what lets a resumed run repeat an unbroken
 * one. A shuffle and a sample have no pieces: see plan/drawn.h. */
#ifndef PLAN_PLANNER_H
#define PLAN_PLANNER_H

#include "core/chunk.h"
#include "plan/sections.h"
#include "plan/selection.h"

struct planner;

/* Borrows `sections` and `selection`. NULL if memory ran out. Free it with free(). */
struct planner *planner_new(struct sections *sections, const struct selection *selection,
                            size_t chunk_size);

/* Has the next chunk start `offset` lines into the selection, which must not be behind the word
 * that the planner has reached. */
void planner_jump(struct planner *planner, const struct big *offset);

/* After a jump: gives no more than this many lines, until the next jump. */
void planner_limit(struct planner *planner, uint64_t lines);

/* Whether the last chunk reached that limit, or the end of a range. */
bool planner_is_done(const struct planner *planner);

/* For the chunks to come. It must not be above the size that the planner was made for. */
void planner_set_chunk_size(struct planner *planner, size_t chunk_size);

/* Until that is next set, a chunk ends before a piece that would take it past `room`. Pieces are
 * cut as before, so the first may be larger. */
void planner_end_chunk_within(struct planner *planner, size_t room);

/* For lines in order: as planner_jump(), but back at the start of the piece that holds that line. A
 * jump into a piece cuts it into small ones, and would make the next chunk unlike those of an
 * unbroken run. */
void planner_jump_near(struct planner *planner, const struct big *offset);

/* How many lines into the selection the next chunk starts. */
const struct big *planner_offset(struct planner *planner);

/* Gives the caller the next chunk, and never returns PULL_WAITING. If the input fails, the lines
 * of the words before the failure still come first. */
enum pull planner_next(struct planner *planner, struct chunk **chunk, struct error *error);

#endif
