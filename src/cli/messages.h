/* Errors, notes and hints on usage, on standard error; and help, on standard output. */
#ifndef CLI_MESSAGES_H
#define CLI_MESSAGES_H

#include "permgen.h"

#include <stdbool.h>

/* Prints one line, with control characters and invalid UTF-8 escaped. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says it, points to --help, and returns PERMGEN_BAD_USAGE. */
permgen_status complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the job's message, if the status calls for one, and returns the status. */
permgen_status report(const permgen_job *job, permgen_status status);

void print_short_usage(void);
void print_help(bool is_short);

#endif
