/* Tells the user what a pass left out or changed. */
#ifndef PREFLIGHT_NOTES_H
#define PREFLIGHT_NOTES_H

#include "preflight/pass.h"

void note_findings(const struct caller *caller, const struct findings *findings);

/* For a job with no lines. */
void note_why_empty(const struct caller *caller, const struct job *job,
                    const struct findings *findings);

#endif
