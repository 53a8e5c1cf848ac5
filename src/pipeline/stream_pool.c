#include "pipeline/stream_pool.h"

/* What any stream but the first leaves free on the card: enough for the largest pool's units. */
#define SPARE_DEVICE_BYTES (64 * MIB)

void stream_pool_init(struct stream_pool *pool, struct gpu *gpu, size_t chunk_size,
                      const struct stop *stop) {
    *pool = (struct stream_pool){gpu,
                                 {chunk_text_bound(chunk_size), least_arena_bytes(chunk_size)},
                                 stop,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .wake = PTHREAD_COND_INITIALIZER};
}

static struct gpu_stream *take_idle(struct stream_pool *pool) {
    void *stream;
    pool->idle.size -= sizeof stream;
    memcpy(&stream, pool->idle.data + pool->idle.size, sizeof stream);
    return stream;
}

void stream_pool_destroy(struct stream_pool *pool) {
    while (pool->idle.size)
        gpu_stream_free(take_idle(pool));
    buffer_free(&pool->idle);
}

static bool has_room_for_another(const struct stream_pool *pool) {
    return !pool->count || gpu_free_bytes(pool->gpu) > pool->sizes.text_bytes +
                                                           pool->sizes.arena_bytes +
                                                           SPARE_DEVICE_BYTES;
}

/* A stream is made under the lock, so that two do not count on the same memory. */
struct gpu_stream *stream_pool_borrow(struct stream_pool *pool, struct error *error) {
    if (!gpu_enter(pool->gpu, error))
        return NULL;
    pthread_mutex_lock(&pool->lock);
    while (!pool->idle.size && !has_room_for_another(pool))
        pthread_cond_wait(&pool->wake, &pool->lock);
    const bool is_new = !pool->idle.size;
    struct gpu_stream *stream =
        is_new ? gpu_stream_new(pool->gpu, pool->sizes, pool->stop, error) : take_idle(pool);
    pool->count += is_new && stream;
    pthread_mutex_unlock(&pool->lock);
    if (!stream)
        gpu_leave(pool->gpu);
    return stream;
}

void stream_pool_return(struct stream_pool *pool, struct gpu_stream *stream, bool has_failed) {
    pthread_mutex_lock(&pool->lock);
    if (has_failed || !buffer_append(&pool->idle, &stream, sizeof(void *))) {
        gpu_stream_free(stream);
        pool->count--;
        pthread_cond_broadcast(&pool->wake);
    }
    pthread_cond_signal(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
    gpu_leave(pool->gpu);
}
