/* Fetches chunks' text from the GPU. A worker borrows a stream for each trip, so there are only as
 * many streams as have been busy at once, and on a small card only as many as fit. */
#ifndef CUDA_TRIPS_H
#define CUDA_TRIPS_H

#include "cuda/drawing.h"

struct stream_pool {
    struct gpu *gpu;
    struct stream_sizes sizes;
    const struct stop *stop;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t wake;
    struct buffer idle; /* of pointers to streams */
    size_t count;       /* idle or lent */
};

void stream_pool_init(struct stream_pool *streams, struct gpu *gpu, size_t chunk_size,
                      const struct stop *stop);
/* None may be lent. */
void stream_pool_destroy(struct stream_pool *streams);

/* Enters the gpu, and may wait. NULL on failure. */
struct gpu_stream *stream_pool_borrow(struct stream_pool *streams, struct error *error);
/* Leaves the gpu. A stream that has failed is freed. */
void stream_pool_return(struct stream_pool *streams, struct gpu_stream *stream, bool has_failed);

/* Fills the trip, from this chunk on. The drawing is for chunks that are drawn. */
bool make_trip(struct gpu_trip *trip, struct stream_pool *streams, const struct drawing *drawing,
               const struct chunk *chunk, struct text_buffer buffer, struct error *error);

#endif
