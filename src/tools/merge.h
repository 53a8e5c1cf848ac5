/* Joins shards by copying their data frames, under one new trailer, index and seek table. */
#ifndef TOOLS_MERGE_H
#define TOOLS_MERGE_H

#include "file/output.h"
#include "job/caller.h"
#include "job/job.h"

bool merge_shards(const struct job *job, struct caller *caller, const char *const *paths,
                  size_t count, struct destination destination);

#endif
