/* Goes through a file's frames from the start without decoding them, and then checks the trailer
 * and the seek table against what it saw. No size in the file is trusted, and memory is fixed. */
#ifndef FILE_SCANNER_H
#define FILE_SCANNER_H

#include "core/word.h"
#include "file/trailer.h"

/* What one scanner holds. */
enum { SCANNER_BYTES = 9 << 20 };

struct scanned_frame {
    struct bytes bytes; /* lasts until the next call */
    uint32_t text_bytes;
    uint64_t number, offset; /* frames count from 1 */
};

struct scanner;

/* Borrows `path`. NULL on failure. */
struct scanner *scanner_open(const char *path, struct error *error);
void scanner_close(struct scanner *scanner);

int scanner_fd(const struct scanner *scanner);

/* Hands out the next data frame. PULL_END means that the rest of the file was in order too. */
enum pull scanner_next(struct scanner *scanner, struct scanned_frame *frame, struct error *error);

/* After PULL_END. Its count of lines is the one thing that scanning cannot check. */
const struct trailer *scanner_trailer(const struct scanner *scanner);

#endif
