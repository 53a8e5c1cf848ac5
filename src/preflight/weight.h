/* How much of the disk a job would take, and which shorter job would fit. */
#ifndef PREFLIGHT_WEIGHT_H
#define PREFLIGHT_WEIGHT_H

#include "preflight/preflight.h"

/* What a job, or the same with fewer words, would take. */
struct weight {
    struct big text_bytes;
    bool is_estimated; /* if not, the text fits, or nothing could make it fit */
    struct big file_bytes;
};

/* Whether `bytes` * `times` / `over` would fit. */
static inline bool is_within(const struct big *bytes, uint64_t times, uint64_t over,
                             uint64_t free_bytes) {
    struct big scaled;
    big_scale(&scaled, bytes, times, over);
    return big_clamp(&scaled) <= free_bytes;
}

/* `job` is the preflight's, or that with a lower limit on length. */
bool weigh(const struct job *job, const struct preflight *preflight, uint64_t free_bytes,
           struct weight *weight);

/* Sets `length` to a --max-word-length that fits, or for a pool a --take; 0 if none is found. */
bool find_fitting_length(const struct preflight *preflight, uint64_t free_bytes, unsigned *length);

#endif
