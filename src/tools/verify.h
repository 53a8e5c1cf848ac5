/* Checks finished files against their hashes, and by decoding them on all cores. */
#ifndef TOOLS_VERIFY_H
#define TOOLS_VERIFY_H

#include "job/caller.h"
#include "job/job.h"

/* Sets the figures LINES, TEXT_BYTES and CHUNKS. */
bool verify_files(const struct job *job, struct caller *caller, const char *const *paths,
                  size_t count);

#endif
