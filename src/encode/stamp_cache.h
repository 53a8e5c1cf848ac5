/* The stamps built so far, shared by all workers and bounded in bytes.
 *
 * A worker that misses builds the stamp, with no lock held. Neighbouring chunks often share a
 * shape, so it first waits for any worker that is building the same one. When the cache is full it
 * starts afresh, and stamps still in use live on until their users let go. */
#ifndef ENCODE_STAMP_CACHE_H
#define ENCODE_STAMP_CACHE_H

#include "core/table.h"
#include "encode/stamp.h"

#include <pthread.h>
#include <sys/queue.h>

struct stamp_cache {
    pthread_mutex_t lock; /* guards the rest */
    struct table entries; /* by key: the place in `listed`, from 1 */
    struct buffer listed; /* of struct cached_stamp pointers */
    size_t bytes, budget;
    LIST_HEAD(, cached_stamp) unfinished;
    pthread_cond_t finished; /* signalled when one leaves that list */
};

void stamp_cache_init(struct stamp_cache *cache, size_t budget);
void stamp_cache_destroy(struct stamp_cache *cache);

/* About the most that one user holds, with its builder. */
enum { STAMP_USER_BYTES = 4 << 20, RECENT_STAMPS = 128 };

/* One thread's access to the cache. Set `cache` and the builder's `stop`, and leave the rest as
 * zeros. It holds on to recent stamps, so that a list of short words does not take the lock for
 * each. */
struct stamp_user {
    struct stamp_cache *cache;
    struct stamp_builder builder;
    struct cached_stamp *recent[RECENT_STAMPS];
    size_t recent_bytes;
    struct stamp *of_span; /* the last span's, which is not worth keeping */
    uint8_t key[SHAPE_MAX_BYTES + sizeof(struct reuse)];
};

/* Finds or builds a stamp, as stamp_build() does. It lasts until the next call. */
const struct stamp *stamp_for(struct stamp_user *user, const struct piece *piece,
                              struct reuse reuse, struct error *error);
void stamp_user_destroy(struct stamp_user *user);

#endif
