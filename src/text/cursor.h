/* Makes a selection's text on the calling thread, a batch at a time, from any line on. */
#ifndef TEXT_CURSOR_H
#define TEXT_CURSOR_H

#include "plan/catalog.h"
#include "plan/planner.h"
#include "text/enumerator.h"

enum {
    CURSOR_BATCH_BYTES = 256 << 10, /* stays in the cache while the caller goes through it */
    CURSOR_BATCH_CAPACITY = CURSOR_BATCH_BYTES + LINE_MAX_BYTES + VECTOR_SLACK,
};

/* Set the first group of fields, which are borrowed, and leave the rest as zeros. */
struct cursor {
    const struct selection *selection;
    const struct catalog *catalog; /* if NULL, it goes once through `sections`, and cannot seek */
    struct sections *sections;
    const struct stop *stop;
    size_t chunk_size; /* the most in a batch */
    uint8_t *batch;    /* of CURSOR_BATCH_CAPACITY */

    /* Where it is: at `unread`, and after that at a column of the next line. */
    struct bytes unread;
    struct big next_line;
    size_t column;

    /* Made when they are needed, and dropped on failure, so that the next call starts afresh. */
    struct catalog_reader *reader;
    struct planner *planner;
    struct enumerator *enumerator;
    bool planner_is_placed; /* at the next line */
    size_t batch_bytes;     /* of the last batch since then */
};

/* Frees what it has made. One with a catalog can be used again, and keeps its place. */
void cursor_destroy(struct cursor *cursor);

/* Hands out the next batch, which is empty at the end. */
bool cursor_next_batch(struct cursor *cursor, struct bytes *batch, struct error *error);

/* The rest need a catalog. */

/* Fills `out` as far as the text goes or, with `whole_lines`, with as many as fit. `size` is set on
 * failure too. */
bool cursor_read(struct cursor *cursor, uint8_t *out, size_t capacity, bool whole_lines,
                 size_t *size, struct error *error);

/* The steps of a read, for a caller that puts the text elsewhere. */

/* Moves past as much of `unread` as fits the room. If that is empty, it first makes a batch of
 * about `wanted_bytes`. */
bool cursor_take_text(struct cursor *cursor, size_t room, bool whole_lines, size_t wanted_bytes,
                      struct bytes *text, struct error *error);

/* For a cursor at the start of a line that fits the room, with nothing unread: moves past a chunk
 * that fits too, and gives that to the caller. */
enum pull cursor_take_chunk(struct cursor *cursor, size_t room, struct chunk **chunk,
                            struct error *error);

/* After a read of whole lines that gave none: fails unless that was for want of text. */
bool cursor_check_end(const struct cursor *cursor, struct error *error);

/* Lines and bytes count from the start of the selection. */

/* The line that the next byte is in. */
void cursor_line(const struct cursor *cursor, struct big *line);

/* How far into that line it is. */
size_t cursor_column(const struct cursor *cursor);

/* Past the last line, it goes to the end. */
void cursor_seek_line(struct cursor *cursor, const struct big *line, size_t column);

/* For a selection that is a range in the job's own order, with `bytes_before` it. */
bool cursor_seek_byte(struct cursor *cursor, const struct big *bytes_before,
                      const struct big *offset, struct error *error);

#endif
