/* What the stamp cache keeps, and what two workers get when they want one shape at once. */
#include "pipeline/stamp_cache.h"
#include "support/cases.h"

#include <poll.h>
#include <stdlib.h>

static const struct stop never;
static const struct piece *piece;

struct customer {
    struct stamp_user user;
    bool approves;
    int times_asked; /* once for each build */
    const struct stamp *stamp;
    struct customer *follower; /* if not NULL, it starts in the middle of this one's build */
    pthread_t thread;
};

static void *get_stamp(void *self);

static bool judge(void *self, uint32_t text_bytes, size_t block_bytes) {
    enum { MS_TO_ARRIVE = 100 }; /* a follower that is later still has to get the same result */
    struct customer *customer = self;
    (void)text_bytes, (void)block_bytes;
    customer->times_asked++;
    if (customer->follower) {
        REQUIRE(pthread_create(&customer->thread, NULL, get_stamp, customer->follower) == 0);
        poll(NULL, 0, MS_TO_ARRIVE);
    }
    return customer->approves;
}

static void *get_stamp(void *self) {
    struct customer *customer = self;
    struct error error;
    const struct stamp_source source = stamp_user_source(&customer->user);
    const struct parse_judge own = {.approves = judge, .self = customer};
    customer->stamp = source.get(source.self, (struct stamp_request){piece, .judge = &own}, &error);
    REQUIRE(customer->stamp);
    return NULL;
}

static void test_two_workers(bool first_approves, bool second_approves) {
    struct stamp_cache cache;
    stamp_cache_init(&cache, 16 * MIB);
    struct customer second = {{&cache, .builder.stop = &never}, .approves = second_approves};
    struct customer first = {
        {&cache, .builder.stop = &never}, .approves = first_approves, .follower = &second};
    get_stamp(&first);
    REQUIRE(first.times_asked == 1 && pthread_join(first.thread, NULL) == 0);
    if (first_approves)
        ok(second.stamp == first.stamp && !second.times_asked,
           "a worker waits for a stamp that another is building");
    else if (second_approves)
        ok(first.stamp->is_rejected && second.stamp->block_bytes && cache.entries.count == 1,
           "it builds its own if that one is rejected");
    else /* the cache looks at its budget only when it keeps a stamp */
        ok(second.stamp->is_rejected && !cache.entries.count, "a rejected stamp leaves no key");
    stamp_user_destroy(&first.user);
    stamp_user_destroy(&second.user);
    stamp_cache_destroy(&cache);
}

int main(void) {
    static struct piece_case large_enough_to_judge;
    case_of_pattern(&large_enough_to_judge, 0, 0);
    for (size_t k = 0; k < 41; k++)
        case_add(&large_enough_to_judge, (char)('!' + k), 5 + k % 3, 1);
    large_enough_to_judge.take = 3;
    struct text text = {0};
    struct chunk *chunk = case_append(NULL, &large_enough_to_judge, &text);
    piece = chunk_first(chunk);

    test_two_workers(true, true);
    test_two_workers(false, true);
    test_two_workers(false, false);
    free(chunk);
    text_free(&text);
    return done_testing();
}
