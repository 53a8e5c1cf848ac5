/* Runs the threads that take a plan to the output: workers, a writer, and the GPU's hasher. The
 * calling thread plans. */
#ifndef PIPELINE_PIPELINE_H
#define PIPELINE_PIPELINE_H

#include "api/handle.h"
#include "pipeline/budget.h"
#include "plan/planner.h"

/* Called on the writer thread with each buffer, in order. */
struct output_consumer {
    bool (*take)(void *self, const struct output_buffer *buffer, struct error *error);
    void *self;
};

/* `gpu` is open for --backend=cuda, else NULL; either way it is closed here. Sets the job's figures
 * for the back end. If the input fails, the lines before the failure are still written. */
bool pipeline_run(permgen_job *job, const struct budget *budget, struct gpu *gpu,
                  struct planner *planner, struct output_consumer sink);

#endif
