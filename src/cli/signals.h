/* Lets a job tidy up before the program dies of a signal. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include "permgen.h"

#include <stdbool.h>

/* SIGINT, SIGTERM and SIGHUP now cancel the job, unless they were ignored. A second one ends the
 * program at once. */
void signals_catch(permgen_job *job);

bool signals_have_come(void);

/* Only if the signal's handler is `from`, so that one that is ignored stays so. */
void signal_replace_handler(int number, void (*from)(int), void (*to)(int));

/* Stops catching. If a signal came, the program dies of it here. */
void signals_release(void);

/* Dies of SIGPIPE, as a program that had not blocked it would have. Returns if it is ignored. */
void die_of_closed_pipe(void);

#endif
