/* Measures the costs that bound permgen's speed, in bytes a second: "ceilings xxh64|pcie". */
#include "core/hash.h"
#include "core/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef WITH_CUDA
#include "cuda/stream.h"

static double copy_from_device(void) {
    enum { BYTES = 256 << 20, ROUNDS = 20 };
    struct error error = {0};
    struct gpu *gpu;
    if (gpu_open(&gpu, NULL, UINT64_MAX, &error) != GPU_OPENED || !gpu_enter(gpu, &error))
        return 0;
    struct gpu_stream *stream =
        gpu_stream_new(gpu, (struct stream_sizes){.text_bytes = BYTES}, NULL, &error);
    uint8_t *memory = large_buffer_new(BYTES);
    bool copied = stream && memory;
    if (copied)
        gpu_pin(gpu, memory, BYTES);
    const double start = seconds_now();
    for (int i = 0; copied && i < ROUNDS; i++)
        copied = stream_fetch(stream, memory, stream->text, BYTES, &error);
    const double seconds = seconds_now() - start;
    gpu_stream_free(stream);
    gpu_leave(gpu);
    gpu_close(gpu);
    free(memory);
    return copied ? (double)BYTES * ROUNDS / seconds : 0;
}
#else
static double copy_from_device(void) {
    return 0;
}
#endif

static double hash_in_cache(void) {
    enum { ROUNDS = 200000 };
    static uint8_t text[16 << 10];
    uint64_t hash = 0;
    const double start = seconds_now();
    for (size_t i = 0; i < ROUNDS; i++) {
        text[i % sizeof text] = (uint8_t)hash;
        hash = XXH64(text, sizeof text, hash);
    }
    return hash ? (double)sizeof text * ROUNDS / (seconds_now() - start) : 0;
}

int main(int count, char **arguments) {
    if (count != 2)
        return 2;
    const double speed = strcmp(arguments[1], "pcie") == 0 ? copy_from_device() : hash_in_cache();
    printf("%.0f\n", speed);
    return speed == 0;
}
