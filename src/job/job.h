/* Turns a job's options into the rules that its stages follow. */
#ifndef JOB_JOB_H
#define JOB_JOB_H

#include "api/handle.h"

/* Starts a call that reads the words: job_begin(), and then the options are checked. */
bool job_prepare(permgen_job *job);

/* Splits the value of an option into units, as a word would be. */
bool job_split_argument(permgen_job *job, const char *option, const char *text,
                        struct phrase *phrase);

#endif
