/* Turns a job's options into the rules that its stages follow. */
#ifndef RUN_PREPARE_H
#define RUN_PREPARE_H

#include "run/job.h"

/* Starts a call that reads the words: job_begin(), and then the options are checked. */
bool job_prepare(permgen_job *job);

/* Splits the value of an option into units, as a word would be. */
bool job_split_argument(permgen_job *job, const char *option, const char *text,
                        struct phrase *phrase);

#endif
