/* The GPU's streams, which workers borrow for one trip at a time. There are only as many as have
 * been busy at once, and on a small card only as many as fit. */
#ifndef PIPELINE_STREAM_POOL_H
#define PIPELINE_STREAM_POOL_H

#include "cuda/gpu.h"

#include <pthread.h>

struct stream_pool {
    struct gpu *gpu;
    struct stream_sizes sizes;
    const struct stop *stop;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t wake;
    struct buffer idle; /* of pointers to streams */
    size_t count;       /* idle or lent */
};

void stream_pool_init(struct stream_pool *pool, struct gpu *gpu, size_t chunk_size,
                      const struct stop *stop);

/* None may be lent. */
void stream_pool_destroy(struct stream_pool *pool);

/* Enters the gpu, and may wait. NULL on failure. */
struct gpu_stream *stream_pool_borrow(struct stream_pool *pool, struct error *error);

/* Leaves the gpu. A stream that has failed is freed. */
void stream_pool_return(struct stream_pool *pool, struct gpu_stream *stream, bool has_failed);

#endif
