/* Writes the text of finished files, or a slice of it. */
#ifndef TOOLS_DECOMPRESS_H
#define TOOLS_DECOMPRESS_H

#include "file/output.h"
#include "job/caller.h"
#include "job/job.h"

bool decompress_files(const struct job *job, struct caller *caller, const char *const *paths,
                      size_t count, struct destination destination);

#endif
