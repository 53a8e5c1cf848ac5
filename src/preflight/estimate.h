/* Estimates the size of a job's zstd file, by encoding a few chunks from all over it. */
#ifndef PREFLIGHT_ESTIMATE_H
#define PREFLIGHT_ESTIMATE_H

#include "preflight/preflight.h"

/* For text, the size is exact. Levels above the default are too slow to try, and are estimated as
 * the default is. */
bool estimate_file_bytes(permgen_job *job, const struct preflight *preflight, enum format format,
                         struct big *bytes);

/* Refuses a job that cannot fit `free_bytes`, even on a hopeful view, and says what would. */
bool check_space(permgen_job *job, const struct preflight *preflight, enum format format,
                 const char *name, uint64_t free_bytes);

#endif
