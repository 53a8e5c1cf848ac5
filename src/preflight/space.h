/* Refuses a job that cannot fit the disk, and says what would. */
#ifndef PREFLIGHT_SPACE_H
#define PREFLIGHT_SPACE_H

#include "preflight/preflight.h"

/* After preflight_measure(). `name` is the output's. `free_bytes` is UINT64_MAX if not known. */
bool check_space(const struct preflight *preflight, const char *name, uint64_t free_bytes);

#endif
