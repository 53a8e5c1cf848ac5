/* The lines of a shuffle or a sample, on the GPU. Given tables, it finds them by itself. */
#ifndef PIPELINE_DRAWING_H
#define PIPELINE_DRAWING_H

#include "cuda/gpu.h"
#include "plan/catalog.h"
#include "plan/selection.h"

/* The number that gpu_write_drawn() knows a line by, given its offset in the selection. */
static inline uint64_t drawn_line_number(const struct selection *selection, uint64_t offset) {
    return offset + (selection->shuffled ? big_clamp(&selection->range.first) : 0);
}

/* All zeros is one that has not been made. */
struct drawing {
    struct gpu_drawing *on_gpu;
    const char *why_not; /* if it has been made, but the CPU has to find the lines */
};

/* Whether the job's positions fit the kernels' integers. */
static inline bool catalog_suits_gpu(const struct catalog *catalog) {
    return catalog->lines.size == 1;
}

/* A reason to make no tables that is known before the GPU is opened, or else NULL. */
const char *why_not_drawing(const struct selection *selection, const struct catalog *catalog);

/* It is sent through the stream, whose gpu must have been entered. Whether or not it fails,
 * `on_gpu` is to be freed. */
bool drawing_make(struct drawing *drawing, const struct selection *selection,
                  const struct catalog *catalog, struct gpu_stream *stream, const struct stop *stop,
                  struct error *error);

#endif
