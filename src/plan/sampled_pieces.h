/* Finding a sample's lines is most of its work, so the planner leaves that to the workers.
 *
 * A sampled piece stands for consecutive lines of the sample, all in one section. It is a ruled
 * piece of the whole section (tree/pieces.h), with more at its end:
 *
 *     the ruled piece | room | the limbs of the section's start | struct sampling
 *
 * It has room for a plain piece of each of its lines, and a worker expands it to those in place.
 * Until then, lines that may differ in size are all taken to be of the largest. */
#ifndef PLAN_SAMPLED_PIECES_H
#define PLAN_SAMPLED_PIECES_H

#include "core/chunk.h"
#include "plan/sections.h"
#include "plan/selection.h"

/* Whether a worker could count in the section within PIECE_READER_BYTES. */
bool section_may_be_sampled_piece(struct sections *sections);

/* Writes `lines` of the sample from number `first`, and borrows the selection. `piece` must have
 * room for PIECE_MAX_BYTES, and for the lines' own pieces. */
void section_to_sampled_piece(struct sections *sections, const struct selection *selection,
                              size_t first, size_t lines, struct piece *piece);

/* For one thread, and the chunks of one pass. All zeros is ready for use. It needs no budget of its
 * own, since a sample leaves the enumerator's tables and reader unused. */
struct expander {
    struct piece_reader *reader;
    struct descent descent;
};

void expander_destroy(struct expander *expander);

/* Turns the chunk's sampled pieces, if it has any, into plain ones, and makes its sizes exact. */
bool expand_chunk(struct expander *expander, struct chunk *chunk, const struct stop *stop,
                  struct error *error);

#endif
