/* Keeps a record of each section on the device, with all that draw.cuh needs to find its lines. */
#ifndef CUDA_DRAWING_H
#define CUDA_DRAWING_H

#include "cuda/gpu.h"
#include "cuda/kernels.h"

struct drawn_tables {
    struct draw_params params; /* all that is the same for every launch */
    size_t widest_line;
};

/* Of a drawing that is finished. */
const struct drawn_tables *gpu_drawing_tables(const struct gpu_drawing *drawing);

#endif
