/* Estimates the size of a job's zstd file, by encoding a few chunks from all over it. */
#ifndef PREFLIGHT_ESTIMATE_H
#define PREFLIGHT_ESTIMATE_H

#include "preflight/preflight.h"

/* After preflight_measure(). For text, the size is exact. Levels above the default are too slow to
 * try, and are estimated as the default is. */
bool estimate_file_bytes(const struct preflight *preflight, struct big *bytes);

#endif
