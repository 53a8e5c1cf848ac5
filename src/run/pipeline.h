/* Runs the threads that take a plan to the output: workers, a writer, and the GPU's summer. The
 * calling thread plans. */
#ifndef RUN_PIPELINE_H
#define RUN_PIPELINE_H

#include "plan/planner.h"
#include "run/budget.h"
#include "run/job.h"

/* Called on the writer thread with each load, in order. */
struct load_sink {
    bool (*take)(void *self, const struct load *load, struct error *error);
    void *self;
};

/* `gpu` is open for --backend=cuda, else NULL; either way it is closed here. Sets the job's figures
 * for the back end. If the input fails, the lines before the failure are still written. */
bool pipeline_run(permgen_job *job, const struct budget *budget, struct gpu *gpu,
                  struct planner *planner, struct load_sink sink);

#endif
