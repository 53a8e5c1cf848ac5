/* The CUDA back end against the reference, chunk by chunk: text and checksums of random shapes.
 * The argument, from 1 to 10, scales the work. */
#include "core/hash.h"
#include "cuda/hasher.h"
#include "cuda/stream.h"
#include "support/cases.h"

#include <stdlib.h>

enum { MOST_SCALE = 10, CHUNKS = 300, TEXT_BYTES = 2 << 20 };

static struct piece_case test;
static struct chunk *chunks[CHUNKS];
static struct text expected[CHUNKS];
static uint8_t text[TEXT_BYTES];
static size_t scale = MOST_SCALE;

static void draw_piece(size_t index) {
    static const size_t lengths[] = {32, 33, 64, 65, 1000, 1024};
    if (index >= 2 * LENGTH_OF(lengths) || lengths[index / 2] > 110 * scale) {
        case_at_random(&test, index % 2, index % 3 ? 1000 * scale * scale : 40);
        return;
    }
    case_of_pattern(&test, 0, 0);
    case_add(&test, 'a', 1, lengths[index / 2] - 1);
    case_add(&test, 'b', 1 + index % 2, 1);
    if (index % 4 == 0)
        test.take -= 9;
}

static void make_chunks(void) {
    seed_random(3);
    for (size_t i = 0; i < CHUNKS; i++) {
        for (uint64_t pieces = i < 12 ? 1 : 1 + random_below(5); pieces--;) {
            draw_piece(i);
            chunks[i] = case_append(chunks[i], &test, &expected[i]);
        }
    }
}

static bool texts_match(struct gpu *gpu, struct error *error) {
    const struct stream_sizes sizes = {TEXT_BYTES, least_arena_bytes(TEXT_BYTES)};
    struct gpu_stream *stream = gpu_stream_new(gpu, sizes, NULL, error);
    bool passed = stream != NULL;
    for (size_t i = 0; passed && i < CHUNKS; i++)
        passed = gpu_write_chunk(stream, chunks[i], stream->text, error) &&
                 stream_fetch(stream, text, stream->text, chunks[i]->text_bytes, error) &&
                 same_text(text, chunks[i]->text_bytes, &expected[i]);
    gpu_stream_free(stream);
    return passed;
}

static bool checksums_match(struct gpu *gpu, struct error *error) {
    struct gpu_hasher *hasher = gpu_hasher_new(gpu, error);
    bool passed = hasher && gpu_checksums(hasher, chunks, CHUNKS, error);
    for (size_t i = 0; passed && i < CHUNKS; i++) {
        passed = chunks[i]->checksum == (uint32_t)XXH64(expected[i].data, expected[i].size, 0);
        chunks[i]->checksum = 0;
    }
    gpu_hasher_free(hasher);
    return passed;
}

int main(int count, char **arguments) {
    static const unsigned max_blocks[] = {7, 65535};
    if (count > 1)
        scale = strtoul(arguments[1], NULL, 10);
    REQUIRE(scale >= 1 && scale <= MOST_SCALE);
    make_chunks();
    for (size_t i = 0; i < LENGTH_OF(max_blocks); i++) {
        struct error error = {0};
        struct gpu *gpu;
        REQUIRE(gpu_open(&gpu, NULL, max_blocks[i], &error) == GPU_OPENED &&
                gpu_enter(gpu, &error));
        ok(texts_match(gpu, &error), "text, %u blocks a launch", max_blocks[i]);
        ok(checksums_match(gpu, &error), "checksums, %u blocks a launch", max_blocks[i]);
        if (error.status)
            diagnose("%s", error.message);
        gpu_leave(gpu);
        gpu_close(gpu);
    }
    for (size_t i = 0; i < CHUNKS; i++) {
        free(chunks[i]);
        text_free(&expected[i]);
    }
    return done_testing();
}
