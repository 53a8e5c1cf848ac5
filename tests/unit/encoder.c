/* The choice of encoder: what it keeps, what it tries, and that nothing but the chunk sways it. */
#include "encode/encoder.h"
#include "core/hash.h"
#include "support/cases.h"
#include "zstd/frame.h"

#include <stdlib.h>

static const struct stop never;
static struct error error;
static struct stamp_cache cache;
static struct piece_case test;
static struct text text;
static size_t text_asked_for;

static bool give_text(void *self, const struct chunk *chunk, size_t wanted_bytes, struct bytes *out,
                      struct error *why) {
    (void)self, (void)chunk, (void)why;
    text_asked_for += wanted_bytes;
    *out = (struct bytes){(const uint8_t *)text.data, text.size};
    return true;
}

static bool give_checksum(void *self, const struct chunk *chunk, uint32_t *checksum,
                          struct error *why) {
    (void)self, (void)chunk, (void)why;
    *checksum = (uint32_t)XXH64(text.data, text.size, 0);
    return true;
}

static uint8_t frame[ZSTD_COMPRESSBOUND(CHUNK_MAX_BYTES) + KIB], decoded[CHUNK_MAX_BYTES];

/* The size is 0 if it needs more room. Any frame must decode to the text. */
static struct chunk_output encode(const struct chunk *chunk, bool allows_direct, size_t room) {
    struct encoder encoder;
    struct chunk_output output = {.out = frame, .room = room};
    encoder_init(&encoder, (struct frame_rules){allows_direct, true, DEFAULT_LEVEL},
                 (struct text_source){give_text, give_checksum, NULL}, &cache, &never);
    text_asked_for = 0;
    const enum output_status status = encode_frame(&encoder, chunk, &output, &error);
    encoder_destroy(&encoder);
    REQUIRE(status != OUTPUT_FAILED);
    if (status == OUTPUT_NEEDS_ROOM)
        return (struct chunk_output){0};
    REQUIRE(
        same_text(decoded, ZSTD_decompress(decoded, sizeof decoded, frame, output.size), &text));
    return output;
}

static void test_random_chunks(void) {
    size_t untried = 0, tried = 0, direct_by_comparing = 0, libzstd_by_comparing = 0;
    bool keeps_smaller = true, ignores_room = true;
    seed_random(1);
    for (int round = 0; round < (is_quick() ? 200 : 600); round++) {
        case_at_random(&test, true, 400000);
        struct chunk *chunk = case_append(NULL, &test, &text);
        const size_t of_libzstd = encode(chunk, false, sizeof frame).size;
        const struct chunk_output chosen = encode(chunk, true, sizeof frame);
        const bool was_compared = chunk_has_large_pieces(chunk) && text_asked_for >= text.size;
        untried += !text_asked_for;
        tried += text_asked_for && text_asked_for < text.size;
        direct_by_comparing += was_compared && chosen.is_direct;
        libzstd_by_comparing += was_compared && !chosen.is_direct;
        keeps_smaller &= !was_compared || chosen.size <= of_libzstd;

        const size_t cramped = encode(chunk, true, random_below(2 * chosen.size)).size;
        ignores_room &= !cramped || cramped == chosen.size;
        free(chunk);
        text_free(&text);
    }
    ok(untried && tried && direct_by_comparing && libzstd_by_comparing,
       "random chunks end at each step of the choice");
    ok(keeps_smaller, "where both frames are made, the smaller is kept");
    ok(ignores_room, "with less room, the frame is the same or more room is asked for");
}

int main(void) {
    stamp_cache_init(&cache, 16 * MIB);
    test_random_chunks();
    stamp_cache_destroy(&cache);
    return done_testing();
}
