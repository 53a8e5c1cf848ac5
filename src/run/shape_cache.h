/* The shapes built so far, shared by all workers and bounded in bytes.
 *
 * Nobody waits for a shape: a worker that misses builds it, with no lock held. When the cache is
 * full it starts afresh, and shapes still in use live on until their users let go. */
#ifndef RUN_SHAPE_CACHE_H
#define RUN_SHAPE_CACHE_H

#include "encode/direct.h"

#include <pthread.h>

struct shape_cache {
    pthread_mutex_t lock; /* guards the rest */
    struct table entries; /* by shape: the place in `listed`, from 1 */
    struct buffer listed; /* of struct cached_shape pointers */
    size_t bytes, budget;
};

void shape_cache_init(struct shape_cache *cache, size_t budget);
void shape_cache_destroy(struct shape_cache *cache);

/* About the most that one user holds, with its builder. */
enum { SHAPE_USER_BYTES = 4 << 20, RECENT_SHAPES = 128 };

/* One thread's way into the cache. Set `cache`, and leave the rest as zeros. It holds on to recent
 * shapes, so that a list of short words does not take the lock for each. */
struct shape_user {
    struct shape_cache *cache;
    struct shape_builder builder;
    struct cached_shape *recent[RECENT_SHAPES];
    size_t recent_bytes;
};

struct shape_source shape_user_source(struct shape_user *user);
void shape_user_destroy(struct shape_user *user);

#endif
