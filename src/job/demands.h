/* Reads the units that --require, --place and --anywhere name. tree/open_tree.c finds them in a
 * word. */
#ifndef JOB_DEMANDS_H
#define JOB_DEMANDS_H

#include "job/job.h"
#include "job/options.h"

/* For a job that has its lists and the rules for its input. Each of those options' `number` is set
 * to its hash, for the identity. */
bool resolve_demands(struct job *job, struct options *options, struct error *error);

#endif
