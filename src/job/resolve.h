/* Turns the options as given into a resolved job. */
#ifndef JOB_RESOLVE_H
#define JOB_RESOLVE_H

#include "job/job.h"
#include "job/options.h"

struct request {
    enum call call;
    const char *output_path; /* its ending may choose the format; NULL if there is none */
    struct list *lists;
    size_t list_count;
};

/* NULL on failure. The job borrows the lists alone. */
struct job *job_resolve(const struct options *options, struct request request, struct error *error);

#endif
