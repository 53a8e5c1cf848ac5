/* Prints the seconds that a cursor takes to read a whole job into a GPU's memory, after start-up:
 * "device_reads BYTES_A_CALL LIST [OPTION[=VALUE]]...". */
#include "core/bounds.h"
#include "core/system.h"
#include "support/card.h"
#include "support/jobs.h"

#include <stdlib.h>
#include <string.h>

enum { CHECKED_BYTES = 16 << 20 };

struct reading {
    permgen_cursor *cursor;
    char *buffer;
    size_t capacity;
    void *stream;
};

static size_t read_next(const struct reading *reading) {
    size_t size;
    REQUIRE(!permgen_cursor_read_to_device(reading->cursor, reading->buffer, reading->capacity,
                                           reading->stream, &size));
    return size;
}

static double time_reads(const struct reading *reading) {
    /* A read at the end starts everything, but leaves no shape on the card. */
    REQUIRE(!permgen_cursor_seek_line(reading->cursor, permgen_cursor_lines(reading->cursor)) &&
            !read_next(reading) && !permgen_cursor_seek_line(reading->cursor, "0"));
    const double start = seconds_now();
    while (read_next(reading))
        continue;
    card_wait(reading->stream);
    return seconds_now() - start;
}

/* Compares a random part of each call's text with the CPU's. */
static void check_reads(const struct reading *reading) {
    static char got[CHECKED_BYTES], wanted[CHECKED_BYTES];
    permgen_cursor *on_cpu = permgen_cursor_open_another(reading->cursor);
    REQUIRE(on_cpu && !permgen_cursor_seek_line(reading->cursor, "0"));
    for (size_t done = 0, size; (size = read_next(reading)); done += size) {
        size_t checked = MIN(size, sizeof got);
        const size_t first = random_below(size - checked + 1);
        char offset[24];
        snprintf(offset, sizeof offset, "%zu", done + first);
        card_get(got, reading->buffer + first, checked, reading->stream);
        REQUIRE(!permgen_cursor_seek_byte(on_cpu, offset) &&
                !permgen_cursor_read(on_cpu, wanted, checked, &checked) && checked &&
                memcmp(got, wanted, checked) == 0);
    }
    permgen_cursor_free(on_cpu);
}

int main(int count, char **arguments) {
    permgen_job *job = permgen_new();
    REQUIRE(count > 2 && job && !permgen_add_file(job, arguments[2]) && card_use(0));
    for (int i = 3; i < count; i++) {
        const char *name = strsep(&arguments[i], "=");
        set(job, name, arguments[i]);
    }
    struct reading reading = {.capacity = strtoull(arguments[1], NULL, 10),
                              .stream = card_stream_new()};
    reading.buffer = card_memory_new(reading.capacity);
    REQUIRE(!permgen_cursor_open(job, &reading.cursor));
    printf("%.9f\n", time_reads(&reading));
    check_reads(&reading);
    permgen_cursor_free(reading.cursor);
    permgen_free(job);
    return 0;
}
