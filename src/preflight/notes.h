/* Tells the user what a pass left out, changed, or may have misread. */
#ifndef PREFLIGHT_NOTES_H
#define PREFLIGHT_NOTES_H

#include "preflight/pass.h"

/* For the reader, with the caller as its context. Each sort of note is given once in a call. */
void note_oddity(void *context, enum oddity oddity, struct origin origin);

void note_findings(const struct caller *caller, const struct findings *findings);

/* For a job with no lines. */
void note_why_empty(const struct caller *caller, const struct job *job,
                    const struct findings *findings);

#endif
