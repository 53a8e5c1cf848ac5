/* The lines of a shuffle or a sample are *drawn*: each is found by its position. That is most of
 * the work, so the planner leaves it to whoever makes the text. A drawn chunk has no pieces, and
 * says only where it starts. Until its text is made, each line is taken to be the widest. */
#ifndef PLAN_DRAWN_H
#define PLAN_DRAWN_H

#include "core/chunk.h"
#include "plan/catalog.h"
#include "plan/selection.h"

/* Fills an empty draft with up to `most_lines`, from `offset` lines into the selection. The chunk
 * borrows the selection. */
void plan_drawn_chunk(struct chunk *draft, const struct selection *selection,
                      const struct big *offset, uint64_t most_lines, size_t chunk_size);

/* The catalog that a reader of the chunk needs. */
const struct catalog *drawn_catalog(const struct chunk *chunk);

/* `out` needs VECTOR_SLACK after the text. */
bool write_drawn_text(struct catalog_reader *reader, const struct chunk *chunk, uint8_t *out,
                      size_t *size, struct error *error);

#endif
