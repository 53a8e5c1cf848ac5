/* What the program prints about a job: answers on standard output, summaries on standard error. */
#ifndef CLI_ANSWERS_H
#define CLI_ANSWERS_H

#include "permgen.h"

#include <stdbool.h>

permgen_status print_dry_run(permgen_job *job, const char *path, bool json, bool is_pool);

void print_verified(const permgen_job *job, size_t files, bool json);

/* One line, if a file was written. */
void print_summary(const permgen_job *job, double seconds);

void print_details(const permgen_job *job);

#endif
