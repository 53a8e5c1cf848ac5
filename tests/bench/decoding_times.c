/* Prints how many times as long libzstd takes to decode one file as another:
 * "decoding_times RUNS FIRST SECOND".
 *
 * The files take turns, and each 128 KiB of text counts with its quickest run. On a busy host, that
 * is far steadier than timing whole processes. */
#include "core/bounds.h"
#include "core/bytes.h"
#include "os/clock.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zstd.h>

enum { STEP_BYTES = 128 << 10, MOST_STEPS = 1 << 14 };

struct timed_file {
    struct bytes data;
    double quickest[MOST_STEPS]; /* 0 before the first run */
};

static struct bytes map_file(const char *path) {
    struct stat status;
    FILE *file = fopen(path, "re");
    if (!file)
        return (struct bytes){0};
    const size_t size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    const void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    fclose(file);
    return data == MAP_FAILED ? (struct bytes){0} : (struct bytes){data, size};
}

/* Runs once more, and returns the sum of the quickest times; NAN on failure. */
static double decode(ZSTD_DCtx *context, struct timed_file *file) {
    static uint8_t text[STEP_BYTES];
    ZSTD_inBuffer in = {file->data.data, file->data.size, 0};
    double sum = 0;
    for (double *quickest = file->quickest; in.pos < in.size; quickest++) {
        ZSTD_outBuffer out = {text, sizeof text, 0};
        const double start = seconds_now();
        if (quickest == file->quickest + MOST_STEPS ||
            ZSTD_isError(ZSTD_decompressStream(context, &out, &in)))
            return NAN;
        const double seconds = seconds_now() - start;
        *quickest = *quickest > 0 ? MIN(*quickest, seconds) : seconds;
        sum += *quickest;
    }
    return sum;
}

int main(int count, char **arguments) {
    static struct timed_file first, second;
    if (count != 4)
        return 2;
    first.data = map_file(arguments[2]);
    second.data = map_file(arguments[3]);
    ZSTD_DCtx *context = ZSTD_createDCtx();
    double ratio = 0;
    for (long runs = strtol(arguments[1], NULL, 10); context && runs > 0 && !isnan(ratio); runs--) {
        ratio = decode(context, &first);
        ratio /= decode(context, &second);
    }
    ZSTD_freeDCtx(context);
    printf("%.4f\n", ratio);
    return ratio > 0 && isfinite(ratio) ? 0 : 1;
}
