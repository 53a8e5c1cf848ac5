/* What two workers get when they want one shape at once. */
#include "encode/stamp_cache.h"
#include "support/cases.h"

#include <stdlib.h>

static const struct stop never;
static const struct piece *piece;
static pthread_barrier_t start;

struct customer {
    struct stamp_user user;
    const struct stamp *stamp;
};

static void *race(void *self) {
    struct customer *customer = self;
    pthread_barrier_wait(&start);
    struct error error;
    customer->stamp = stamp_for(&customer->user, piece, (struct reuse){0}, &error);
    REQUIRE(customer->stamp);
    return NULL;
}

static bool two_workers_share_stamp(void) {
    struct stamp_cache cache;
    stamp_cache_init(&cache, 16 * MIB);
    struct customer first = {.user = {&cache, .builder.stop = &never}}, second = first;
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, race, &second) == 0);
    race(&first);
    REQUIRE(pthread_join(thread, NULL) == 0);
    const bool is_shared = first.stamp == second.stamp;
    stamp_user_destroy(&first.user);
    stamp_user_destroy(&second.user);
    stamp_cache_destroy(&cache);
    return is_shared;
}

static void test_two_workers(void) {
    bool passed = true;
    REQUIRE(pthread_barrier_init(&start, NULL, 2) == 0);
    for (int round = 0; passed && round < 20; round++)
        passed = two_workers_share_stamp();
    ok(passed, "a worker waits for a stamp that another is building");
    pthread_barrier_destroy(&start);
}

int main(void) {
    static struct piece_case slow_to_build;
    case_of_pattern(&slow_to_build, 0, 0);
    for (size_t k = 0; k < 41; k++)
        case_add(&slow_to_build, (char)('!' + k), 5 + k % 3, 1);
    slow_to_build.take = 3;
    struct text text = {0};
    struct chunk *chunk = case_append(NULL, &slow_to_build, &text);
    piece = chunk_first(chunk);

    test_two_workers();
    free(chunk);
    text_free(&text);
    return done_testing();
}
