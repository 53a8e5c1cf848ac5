#include "forced.h"

#include "core/hash.h"
#include "zstd/frame.h"

#include <stdlib.h>
#include <zstd.h>

const struct stop never;
struct error failure;
struct stamp_cache cache;
struct direct_encoder encoder;
FILE *archive;
struct piece_case test;
uint8_t frame[3 * CHUNK_MAX_BYTES], text[CHUNK_MAX_BYTES];
struct frame_facts facts;

void start_forcing(const char *archive_name) {
    archive = archive_name ? fopen(archive_name, "w") : NULL;
    stamp_cache_init(&cache, MIB); /* small, so that it has to start afresh many times */
    restart_encoder();
}

void restart_encoder(void) {
    direct_encoder_free(&encoder);
    encoder =
        (struct direct_encoder){.stamps = {&cache, .builder = {&never, .never_gives_up = true}}};
}

void finish_forcing(void) {
    direct_encoder_free(&encoder);
    stamp_cache_destroy(&cache);
    REQUIRE(!archive || fclose(archive) == 0);
}

bool frame_matches(size_t block_bytes, const struct text *expected) {
    uint8_t *end = frame_write_header(frame, (uint32_t)expected->size, true) + block_bytes;
    end = put_le(end, XXH64(expected->data, expected->size, 0), FRAME_CHECKSUM_BYTES);
    const size_t size = ZSTD_decompress(text, sizeof text, frame, (size_t)(end - frame));
    const char *fault = ZSTD_isError(size) ? ZSTD_getErrorName(size) : lint_frame(frame, &facts);
    if (fault)
        diagnose("%s", fault);
    if (archive && !facts.block_exceeds_text)
        fwrite(frame, 1, (size_t)(end - frame), archive);
    return !fault && same_text(text, size, expected);
}

bool encodes_as(const struct chunk *chunk, const struct text *expected) {
    size_t size = sizeof frame - 64;
    return direct_encode(&encoder, chunk, frame + FRAME_HEADER_BYTES, &size, &failure) ==
               DIRECT_OK &&
           frame_matches(size, expected);
}

bool chunk_matches(struct chunk *chunk, struct text *expected) {
    const bool passed = encodes_as(chunk, expected);
    if (!passed)
        case_describe(&test);
    free(chunk);
    text_free(expected);
    return passed;
}

bool case_matches(void) {
    struct text expected = {0};
    return chunk_matches(case_append(NULL, &test, &expected), &expected);
}
