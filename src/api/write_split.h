/* Writes a job's lines as the parts of a split. */
#ifndef API_WRITE_SPLIT_H
#define API_WRITE_SPLIT_H

#include "file/output.h"
#include "job/caller.h"
#include "job/job.h"

bool write_split(const struct job *job, struct caller *caller, struct destination destination);

#endif
