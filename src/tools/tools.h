/* The calls that read finished files. */
#ifndef TOOLS_TOOLS_H
#define TOOLS_TOOLS_H

#include "job/caller.h"
#include "job/job.h"
#include "output/output.h"

/* Checks finished files against their hashes, and by decoding them on all cores. Sets the figures
 * LINES, TEXT_BYTES and CHUNKS. */
bool verify_files(const struct job *job, struct caller *caller, const char *const *paths,
                  size_t count);

/* Joins shards by copying their data frames, under one new trailer, index and seek table. */
bool merge_shards(const struct job *job, struct caller *caller, const char *const *paths,
                  size_t count, struct destination destination);

/* Writes the text of finished files, or a slice of it. */
bool decompress_files(const struct job *job, struct caller *caller, const char *const *paths,
                      size_t count, struct destination destination);

#endif
