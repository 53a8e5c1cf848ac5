/* Splits a list's text into lines, in a buffer of fixed size. */
#ifndef INPUT_LINES_H
#define INPUT_LINES_H

#include "core/word.h"
#include "input/decoder.h"

/* Far more than a word can be, even before normalising shrinks it. */
enum { LINE_PART_MAX_BYTES = 64 << 10 };

struct line {
    struct bytes text; /* without its end; lasts until the next line is pulled */
    bool is_ascii;     /* and has no NUL */
    bool goes_on;      /* too long to hold: this is one part, and more follow */
};

struct line_splitter {
    struct decoder decoder;
    bool announce_waits;
    bool announced;   /* the last pull gave PULL_WAITING, so the next one reads */
    bool ended;       /* the decoder has no more */
    bool after_cr;    /* a line ended at CR, so an LF that follows belongs to it */
    bool inside_line; /* part of a long line has been handed out */
    size_t from, to;  /* the text that has not been handed out */
    uint8_t text[LINE_PART_MAX_BYTES + 1];
};

/* Call decoder_start() on `decoder` too. With `announce_waits`, lines_next() returns PULL_WAITING
 * once before a read that may block. */
void lines_start(struct line_splitter *lines, bool announce_waits);

/* Cuts a part of a long line short. The rest comes again, at the start of the next part. */
static inline void lines_cut_part(struct line_splitter *lines, struct line *part, size_t size) {
    lines->from -= part->text.size - size;
    part->text.size = size;
}

/* What has been read, and not yet handed out. */
static inline struct bytes lines_ahead(const struct line_splitter *lines) {
    return (struct bytes){lines->text + lines->from, lines->to - lines->from};
}

enum pull lines_next(struct line_splitter *lines, struct line *line, struct error *error);

#endif
