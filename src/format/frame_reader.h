/* Goes through a file's frames in order, without decoding them. Each is checked against its
 * hash, and the file's ending against them all. No size in the file is trusted, and memory is
 * fixed. */
#ifndef FORMAT_FRAME_READER_H
#define FORMAT_FRAME_READER_H

#include "core/stop.h"
#include "core/word.h"
#include "format/trailer.h"

/* The memory that one reader takes. */
enum { FRAME_READER_BYTES = 9 << 20 };

struct stored_frame {
    struct bytes bytes;       /* lasts until the next call */
    struct frame_entry entry; /* in a file of version 1, its lines are unknown */
    uint64_t number, offset;  /* frames count from 1 */
};

struct frame_reader;

/* Borrows `path` and `stop`, and reads the trailer. If there is none, it goes through the file to
 * say where that is cut or damaged. NULL on failure. */
struct frame_reader *frame_reader_open(const char *path, const struct stop *stop,
                                       struct error *error);
void frame_reader_close(struct frame_reader *reader);

const struct trailer *frame_reader_trailer(const struct frame_reader *reader);

const char *frame_reader_path(const struct frame_reader *reader);

/* Before the first frame: passes, unread, as many frames as are known to fit in so many lines. That
 * is none if the file has no index or no seek table, or if they are damaged. */
bool frame_reader_jump(struct frame_reader *reader, uint64_t lines, struct error *error);

/* Before the first frame: the lines that a jump has passed. */
uint64_t frame_reader_lines_passed(const struct frame_reader *reader);

/* Hands out the next data frame. PULL_END means that the rest of the file was in order too. */
enum pull frame_reader_next(struct frame_reader *reader, struct stored_frame *frame,
                            struct error *error);

#endif
