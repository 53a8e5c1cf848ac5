/* The main job: checks all that can be checked, and then runs the pipeline into a sink.
 * doc/code.md follows one write from start to end. */
#ifndef API_WRITE_H
#define API_WRITE_H

#include "file/output.h"
#include "job/caller.h"
#include "job/job.h"

bool write_job(const struct job *job, struct caller *caller, struct destination destination);

#endif
