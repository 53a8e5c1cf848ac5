/* A chunk of a shuffle has no pieces. It says only where it starts, and whoever makes its text
 * finds each line by itself. Until then, the lines are all taken to be of the largest size. */
#ifndef PLAN_SHUFFLED_TEXT_H
#define PLAN_SHUFFLED_TEXT_H

#include "core/chunk.h"
#include "plan/catalog.h"
#include "plan/selection.h"

/* Fills an empty draft with up to `most_lines`, from `offset` lines into the selection. The chunk
 * borrows the selection. */
void plan_shuffled_chunk(struct chunk *draft, const struct selection *selection,
                         const struct big *offset, uint64_t most_lines, size_t chunk_size);

/* The catalog that a reader of the chunk needs. */
const struct catalog *shuffled_catalog(const struct chunk *chunk);

/* `out` needs VECTOR_SLACK after the text. */
bool write_shuffled_text(struct catalog_reader *reader, const struct chunk *chunk, uint8_t *out,
                         size_t *size, struct error *error);

#endif
