/* Tells the user what a job or a pass leaves out. */
#ifndef RUN_NOTES_H
#define RUN_NOTES_H

#include "run/pass.h"

/* For options that do less than they seem to. */
void note_options(const struct caller *caller, const struct job *job);

void note_findings(const struct caller *caller, const struct findings *findings);

/* For a job with no lines. */
void note_why_empty(const struct caller *caller, const struct job *job,
                    const struct findings *findings);

#endif
