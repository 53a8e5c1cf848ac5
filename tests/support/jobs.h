/* Shorthands for driving the public interface. */
#ifndef TESTS_JOBS_H
#define TESTS_JOBS_H

#include "permgen.h"
#include "tap.h"

/* A job on one list in memory. */
permgen_job *job_on(const char *list);

/* Sets an option that must be accepted. */
void set(permgen_job *job, const char *option, const char *value);
void set_number(permgen_job *job, const char *option, uint64_t value);

/* These add to `out`, and say why if they fail. */
bool pull_all(permgen_job *job, struct text *out);
bool write_all_to(permgen_job *job, struct text *out);

/* Decodes all the frames, and checks that none has a construct that some decoder rejects. */
bool decode_frames(const struct text *file, struct text *out);

uint64_t figure(const permgen_job *job, permgen_figure_id id);

#endif
