/* Draws the positions of a sample, and sorts them. */
#ifndef PLAN_SAMPLE_H
#define PLAN_SAMPLE_H

#include "core/big.h"
#include "core/stop.h"

/* Sorted offsets from a range's first position. */
struct sample {
    uint64_t *values; /* `limbs` each, holding the offset plus 1 */
    size_t count, limbs;
    uint64_t steps; /* for progress: the values drawn so far */
};

/* The memory that sample_draw() needs, up to SIZE_MAX. */
size_t sample_memory(uint64_t count, const struct big *lines);

/* Draws `count` different offsets below `lines`, which must be no fewer.
 * A seed must give the same lines in every release, so the draw in doc/positions.md is final. */
bool sample_draw(struct sample *sample, size_t count, const struct big *lines, uint64_t seed,
                 const struct stop *stop, struct error *error);

/* The memory that a drawn sample keeps. */
static inline size_t sample_bytes(const struct sample *sample) {
    return sample->count * sample->limbs * sizeof *sample->values;
}

void sample_free(struct sample *sample);

#endif
