/* The main job: checks all that can be checked, and then runs the pipeline into a sink.
 * doc/code.md follows one write from start to end. */
#ifndef RUN_WRITE_H
#define RUN_WRITE_H

#include "job/caller.h"
#include "job/job.h"
#include "output/output.h"

bool write_job(const struct job *job, struct caller *caller, struct destination destination);

#endif
