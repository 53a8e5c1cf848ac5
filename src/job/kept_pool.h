/* A pool is read once in a call, however many passes go over it. */
#ifndef JOB_KEPT_POOL_H
#define JOB_KEPT_POOL_H

#include "input/reader.h"

/* All zeros until the first pass. */
struct kept_pool {
    bool is_read;
    struct word word; /* with no kinds, if the input had no lines */
    struct pool pool;
    struct input_report report;
    struct words_hash hash;
};

#endif
