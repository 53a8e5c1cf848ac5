#include "encode/stamp_cache.h"

#include "core/hash.h"

#include <stdatomic.h>
#include <stdlib.h>

struct cached_stamp {
    atomic_uint holders; /* the cache, and each user that awaits it or has used it recently */
    bool is_unfinished;  /* the cache's lock guards this, and the link below */
    LIST_ENTRY(cached_stamp) among_unfinished;
    struct stamp *stamp;
    size_t key_size;
    uint8_t key[]; /* the shape, and then the reuse unless that is all zeros */
};

static struct cached_stamp *hold(struct cached_stamp *entry) {
    entry->holders++;
    return entry;
}

static void release(struct cached_stamp *entry) {
    if (entry && --entry->holders == 0) {
        free(entry->stamp);
        free(entry);
    }
}

static struct bytes entry_key(const struct cached_stamp *entry) {
    return (struct bytes){entry->key, entry->key_size};
}

static size_t entry_bytes(const struct cached_stamp *entry) {
    return sizeof *entry + entry->key_size + entry->stamp->memory;
}

static struct cached_stamp **listed(const struct stamp_cache *cache) {
    return (struct cached_stamp **)cache->listed.data;
}

static size_t listed_count(const struct stamp_cache *cache) {
    return cache->listed.size / sizeof(void *);
}

static void empty_cache(struct stamp_cache *cache) {
    for (size_t i = 0; i < listed_count(cache); i++)
        release(listed(cache)[i]);
    table_clear(&cache->entries);
    cache->listed.size = cache->bytes = 0;
}

void stamp_cache_init(struct stamp_cache *cache, size_t budget) {
    *cache = (struct stamp_cache){
        .lock = PTHREAD_MUTEX_INITIALIZER, .budget = budget, .finished = PTHREAD_COND_INITIALIZER};
}

void stamp_cache_destroy(struct stamp_cache *cache) {
    empty_cache(cache);
    table_free(&cache->entries);
    buffer_free(&cache->listed);
    pthread_cond_destroy(&cache->finished);
    pthread_mutex_destroy(&cache->lock);
}

/* With the lock held. */
static void await_build(struct stamp_cache *cache, struct bytes key) {
    struct cached_stamp *entry = LIST_FIRST(&cache->unfinished);
    while (entry && !bytes_equal(key, entry_key(entry)))
        entry = LIST_NEXT(entry, among_unfinished);
    if (!entry)
        return;
    hold(entry);
    while (entry->is_unfinished)
        pthread_cond_wait(&cache->finished, &cache->lock);
    release(entry);
}

/* With the lock held. NULL if memory ran out. */
static struct cached_stamp *start_build(struct stamp_cache *cache, struct bytes key) {
    struct cached_stamp *entry = malloc(sizeof *entry + key.size);
    if (!entry)
        return NULL;
    *entry = (struct cached_stamp){.holders = 1, .is_unfinished = true, .key_size = key.size};
    put_bytes(entry->key, key);
    LIST_INSERT_HEAD(&cache->unfinished, entry, among_unfinished);
    return entry;
}

/* If the entry has no stamp, the caller is to build it. NULL if memory ran out. */
static struct cached_stamp *look_up(struct stamp_cache *cache, struct bytes key) {
    pthread_mutex_lock(&cache->lock);
    uint64_t place = table_get(&cache->entries, key);
    if (!place) {
        await_build(cache, key);
        place = table_get(&cache->entries, key);
    }
    struct cached_stamp *entry = place ? hold(listed(cache)[place - 1]) : start_build(cache, key);
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

/* With the lock held. The entry stays private if memory runs out, or another was quicker. */
static void publish(struct stamp_cache *cache, struct cached_stamp *entry) {
    if (cache->bytes + table_bytes(&cache->entries) + entry_bytes(entry) > cache->budget)
        empty_cache(cache);
    uint64_t *place = table_at(&cache->entries, entry_key(entry));
    if (place && !*place && buffer_append(&cache->listed, &entry, sizeof(void *))) {
        *place = listed_count(cache);
        cache->bytes += entry_bytes(hold(entry));
    }
}

static void finish_build(struct stamp_cache *cache, struct cached_stamp *entry) {
    pthread_mutex_lock(&cache->lock);
    entry->is_unfinished = false;
    LIST_REMOVE(entry, among_unfinished);
    if (entry->stamp)
        publish(cache, entry);
    pthread_cond_broadcast(&cache->finished);
    pthread_mutex_unlock(&cache->lock);
}

static struct cached_stamp *find_or_build(struct stamp_user *user, const struct piece *piece,
                                          struct reuse reuse, struct bytes key,
                                          struct error *error) {
    struct cached_stamp *entry = look_up(user->cache, key);
    if (!entry) {
        fail_memory(error);
        return NULL;
    }
    if (entry->stamp)
        return entry;
    entry->stamp = stamp_build(&user->builder, piece, reuse, error);
    finish_build(user->cache, entry);
    if (entry->stamp)
        return entry;
    release(entry);
    return NULL;
}

static void forget_recent(struct stamp_user *user) {
    for (size_t i = 0; i < RECENT_STAMPS; i++) {
        release(user->recent[i]);
        user->recent[i] = NULL;
    }
    user->recent_bytes = 0;
}

/* The key lasts until the next call. */
static struct bytes key_of(struct stamp_user *user, const struct piece *piece, struct reuse reuse) {
    if (!reuse.variant.label_count && !reuse.copied_bytes)
        return piece_shape(piece);
    uint8_t *end = put_bytes(user->key, piece_shape(piece));
    end = put_bytes(end, (struct bytes){(const uint8_t *)&reuse, sizeof reuse});
    return (struct bytes){user->key, (size_t)(end - user->key)};
}

const struct stamp *stamp_for(struct stamp_user *user, const struct piece *piece,
                              struct reuse reuse, struct error *error) {
    if (piece_is_span(piece)) {
        free(user->of_span);
        return user->of_span = stamp_build(&user->builder, piece, reuse, error);
    }
    const struct bytes key = key_of(user, piece, reuse);
    struct cached_stamp **slot = &user->recent[XXH3_64bits(key.data, key.size) % RECENT_STAMPS];
    if (*slot && bytes_equal(key, entry_key(*slot)))
        return (*slot)->stamp;

    struct cached_stamp *entry = find_or_build(user, piece, reuse, key, error);
    if (!entry)
        return NULL;
    if (user->recent_bytes > STAMP_USER_BYTES / 4)
        forget_recent(user);
    user->recent_bytes += entry_bytes(entry) - (*slot ? entry_bytes(*slot) : 0);
    release(*slot);
    *slot = entry;
    return entry->stamp;
}

void stamp_user_destroy(struct stamp_user *user) {
    forget_recent(user);
    free(user->of_span);
    stamp_builder_free(&user->builder);
}
