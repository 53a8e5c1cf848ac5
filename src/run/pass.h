/* One pass over a job's words: a reader, the sections of its words, and perhaps a planner. */
#ifndef RUN_PASS_H
#define RUN_PASS_H

#include "input/reader.h"
#include "job/caller.h"
#include "job/job.h"
#include "plan/planner.h"

enum pass_kind {
    PASS_ONCE,     /* no pass follows */
    PASS_PROMPTLY, /* none follows, and a chunk ends early rather than wait for input */
    PASS_AGAIN,    /* another follows, so what comes from a pipe is kept */
};

/* While it is open, the caller's phase is counting, unless another is begun. All zeros may be
 * closed. It must not be moved. */
struct pass {
    struct caller *caller;
    struct reader *reader;                 /* NULL for a pool, and for a catalog */
    struct catalog_reader *catalog_reader; /* which then owns the sections */
    const struct kept_pool *pool;
    bool has_given_pool;
    struct sections *sections;
    struct planner *planner;
};

/* Reads the job's pool, unless it has none or that is done. Opening a pass does this too. */
bool pass_read_pool(const struct job *job, struct caller *caller);

bool pass_open(struct pass *pass, const struct job *job, struct caller *caller,
               enum pass_kind kind);

/* A pass over a catalog has no hash and no findings. */
bool pass_open_catalog(struct pass *pass, const struct catalog *catalog, struct caller *caller);

/* Adds a planner to an open pass. It borrows the selection. */
bool pass_plan(struct pass *pass, const struct selection *selection, size_t chunk_size,
               struct error *error);

/* Reads whatever is left of the input, and gives the hash of all its words. */
bool pass_hash_words(struct pass *pass, struct words_hash *hash);

void pass_close(struct pass *pass);

/* For a pass that does not meet what an earlier one did. */
static inline bool fail_input_changed(struct error *error) {
    return fail_input(error, "the input changed after it was checked and counted");
}

/* What a pass left out or changed. */
struct findings {
    struct input_report input;
    struct unused_words unused;
    bool is_pool, is_in_order;
};

void pass_findings(const struct pass *pass, struct findings *findings);

#endif
