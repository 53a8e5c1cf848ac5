/* Hands a piece to the enumerating kernels, as a block for each range of ranks. */
#ifndef CUDA_RANGES_H
#define CUDA_RANGES_H

#include "cuda/batch.h"

/* Queues the text of a plain piece whose lines have one width, spelled with `labels`. */
bool enumerate_piece(struct batch *batch, const struct piece *piece, const uint8_t *labels,
                     uint64_t text, struct error *error);

#endif
