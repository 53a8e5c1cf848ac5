/* Prints the mean seconds of a cursor's read of 4 KiB at a random byte: "cursor_reads LIST
 * [LIMIT]". */
#include "core/portable_hash.h"
#include "core/system.h"
#include "permgen.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { READS = 2000, READ_BYTES = 4096 };

static double time_reads(permgen_cursor *cursor) {
    const uint64_t text_bytes = strtoull(permgen_cursor_text_bytes(cursor), NULL, 10);
    const double start = seconds_now();
    for (uint64_t read = 0, state = 1; read < READS; read++) {
        char offset[24], text[READ_BYTES];
        size_t size;
        snprintf(offset, sizeof offset, "%" PRIu64, splitmix64(&state) % (text_bytes - READ_BYTES));
        if (permgen_cursor_seek_byte(cursor, offset) ||
            permgen_cursor_read(cursor, text, sizeof text, &size) || size != sizeof text)
            return 0;
    }
    return (seconds_now() - start) / READS;
}

int main(int count, char **arguments) {
    permgen_job *job = permgen_new();
    permgen_cursor *cursor = NULL;
    const bool is_open = job && count > 1 && !permgen_add_file(job, arguments[1]) &&
                         (count == 2 || !permgen_set(job, "limit", arguments[2])) &&
                         !permgen_cursor_open(job, &cursor);
    const double seconds = is_open ? time_reads(cursor) : 0;
    printf("%.9f\n", seconds);
    permgen_cursor_free(cursor);
    permgen_free(job);
    return seconds == 0;
}
