/* The threads that take chunks to the output: workers, a writer, and perhaps one for the GPU. The
 * calling thread plans. */
#ifndef RUN_PIPELINE_H
#define RUN_PIPELINE_H

#include "job/caller.h"
#include "run/budget.h"

/* Called on the calling thread, as planner_next() is. */
struct chunk_source {
    enum pull (*next)(void *self, struct chunk **chunk, struct error *error);
    void *self;
};

/* Called on the writer thread with each buffer, in order. */
struct output_consumer {
    bool (*take)(void *self, const struct output_buffer *buffer, struct error *error);
    void *self;
};

struct pipeline;

/* Borrows them all. Starts no thread, but opens the GPU if that is
 * required. NULL on failure. */
struct pipeline *pipeline_new(const struct budget *budget, const struct selection *selection,
                              struct caller *caller);

/* Accepts NULL. */
void pipeline_free(struct pipeline *pipeline);

/* Once only. Sets the figures of the back end. If the input fails, the lines before the failure are
 * still written. */
bool pipeline_run(struct pipeline *pipeline, struct chunk_source source,
                  struct output_consumer consumer);

#endif
