/* Goes through a file's frames from the start without decoding them, and then checks the trailer
 * and the seek table against what it saw. No size in the file is trusted, and memory is fixed. */
#ifndef FILE_FRAME_READER_H
#define FILE_FRAME_READER_H

#include "core/word.h"
#include "file/trailer.h"

/* The memory that one reader takes. */
enum { FRAME_READER_BYTES = 9 << 20 };

struct stored_frame {
    struct bytes bytes; /* lasts until the next call */
    uint32_t text_bytes;
    uint64_t number, offset; /* frames count from 1 */
};

struct frame_reader;

/* Borrows `path`. NULL on failure. */
struct frame_reader *frame_reader_open(const char *path, struct error *error);
void frame_reader_close(struct frame_reader *reader);

int frame_reader_fd(const struct frame_reader *reader);

/* Hands out the next data frame. PULL_END means that the rest of the file was in order too. */
enum pull frame_reader_next(struct frame_reader *reader, struct stored_frame *frame,
                            struct error *error);

/* After PULL_END. Its count of lines is the one thing that reading without decoding cannot check.
 */
const struct trailer *frame_reader_trailer(const struct frame_reader *reader);

#endif
