/* The progress bar, and the clock behind it. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "permgen.h"

void stopwatch_start(void);
double stopwatch_seconds(void);

/* A permgen_progress_fn. */
void progress_show(void *context, const permgen_progress *progress);

/* Takes the bar off the screen, if it is there. */
void progress_erase(void);

/* The width of the terminal on standard error, or 0 if there is none. */
int terminal_columns(void);

/* As permgen_size_text(), from a number. */
const char *bytes_text(double bytes, char out[32]);

#endif
