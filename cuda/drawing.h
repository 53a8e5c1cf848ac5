/* Lines that are found by their positions, as those of a shuffle or a sample are. A *drawing* is a
 * record of each section on the device, with all that draw.cuh needs to find them by itself. Once
 * it is made, streams may share it. */
#ifndef CUDA_DRAWING_H
#define CUDA_DRAWING_H

#include "cuda/stream.h"

/* All zeros is one that has not been tried. */
struct drawing {
    struct drawn_tables *tables;
    const char *why_not; /* if it has been tried, and the CPU has to find the lines */
};

/* A reason to make no tables that is known before the GPU is opened, or else NULL. */
const char *why_not_drawing(const struct selection *selection);

/* The tables are sent through the stream. Whether or not this fails, the drawing is to be freed. */
bool drawing_make(struct drawing *drawing, const struct selection *selection,
                  struct gpu_stream *stream, struct error *error);
/* After the streams that have used it. */
void drawing_free(struct drawing *drawing);

/* Writes `lines` from `offset` lines into the selection, and sets `size`. If they may differ in
 * width, it has to wait for that. */
bool drawing_write(const struct drawing *drawing, struct gpu_stream *stream,
                   const struct big *offset, uint64_t lines, uint64_t address, size_t *size,
                   struct error *error);

#endif
