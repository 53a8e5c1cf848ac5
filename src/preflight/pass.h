/* One pass over a job's words, and the notes on what it left out. */
#ifndef PREFLIGHT_PASS_H
#define PREFLIGHT_PASS_H

#include "api/handle.h"
#include "input/reader.h"
#include "plan/planner.h"

enum pass_flags {
    PASS_AGAIN = 1,    /* another follows, so pipes are spooled */
    PASS_PROMPTLY = 2, /* a chunk may end early, rather than wait for input */
};

/* All zeros may be closed. */
struct pass {
    struct reader *reader;
    struct sections *sections;
    struct planner *planner;
};

bool pass_open(struct pass *pass, permgen_job *job, unsigned flags);

/* Adds a planner to an open pass. It borrows the selection. */
bool pass_plan(struct pass *pass, permgen_job *job, const struct selection *selection,
               size_t chunk_size);

void pass_close(struct pass *pass);

struct findings {
    struct input_report report;
    struct unused_words unused;
};

void pass_findings(const struct pass *pass, struct findings *findings);

void note_findings(const permgen_job *job, const struct findings *findings);

void note_why_empty(const permgen_job *job, const struct findings *findings);

#endif
