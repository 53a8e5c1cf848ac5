#include "input/lines.h"

enum { LEAST_READ_BYTES = 256 };

void lines_start(struct line_splitter *lines, bool announce_waits) {
    lines->announce_waits = announce_waits;
    lines->announced = lines->ended = lines->after_cr = lines->inside_line = false;
    lines->from = lines->to = 0;
}

/* Returns the index of the next line end, or `to` if there is none yet. */
static size_t find_end(struct line_splitter *lines, bool *is_ascii) {
    const bool cr_ends_line = !lines->decoder.rules->verbatim;
    const uint8_t *at = lines->text + lines->from;
    lines->text[lines->to] = '\n'; /* ends the search */
    unsigned bits = 0;             /* of all the bytes together; a NUL counts as not ASCII */
    for (;; at++) {
        for (; *at > '\r'; at++)
            bits |= *at;
        if (*at == '\n' || (*at == '\r' && cr_ends_line))
            break;
        if (!*at)
            bits |= 0x80;
    }
    *is_ascii = bits < 0x80;
    return (size_t)(at - lines->text);
}

static void hand_out(struct line_splitter *lines, size_t end, struct line *line) {
    line->text = (struct bytes){lines->text + lines->from, end - lines->from};
    lines->inside_line = line->goes_on;
    lines->from = end;
}

static void end_line(struct line_splitter *lines, size_t end, struct line *line) {
    hand_out(lines, end, line);
    if (end == lines->to)
        return;
    lines->after_cr = lines->text[lines->from++] == '\r';
    if (line->text.size && lines->text[end - 1] == '\r')
        line->text.size--;
}

/* A word may be padded with any number of blanks, and they must not fill the buffer. A stretch of
 * them is cut to just over the size of a word, so that inside a word it is still too long. */
static void squeeze_blanks(struct line_splitter *lines) {
    size_t kept = 0, blanks = 0;
    for (size_t i = 0; i < lines->to; i++) {
        blanks = is_blank(lines->text[i]) ? blanks + 1 : 0;
        if (blanks <= WORD_MAX_BYTES + 1)
            lines->text[kept++] = lines->text[i];
    }
    lines->to = kept;
}

/* False if the line so far fills the buffer. */
static bool make_room(struct line_splitter *lines) {
    memmove(lines->text, lines->text + lines->from, lines->to - lines->from);
    lines->to -= lines->from;
    lines->from = 0;
    if (lines->to > LINE_PART_MAX_BYTES - LEAST_READ_BYTES)
        squeeze_blanks(lines);
    return lines->to <= LINE_PART_MAX_BYTES - LEAST_READ_BYTES;
}

/* Where the last character starts, so that no part ends in the middle of one. */
static size_t last_character(const struct line_splitter *lines) {
    size_t at = lines->to - 1;
    while (at > lines->to - 4 && (lines->text[at] & 0xC0) == 0x80)
        at--;
    return at;
}

static bool should_announce(struct line_splitter *lines) {
    lines->announced =
        lines->announce_waits && !lines->announced && list_would_block(lines->decoder.list);
    return lines->announced;
}

enum pull lines_next(struct line_splitter *lines, struct line *line, struct error *error) {
    for (;;) {
        if (lines->after_cr && lines->from < lines->to) {
            lines->from += lines->text[lines->from] == '\n';
            lines->after_cr = false;
        }
        const size_t end = find_end(lines, &line->is_ascii);
        line->goes_on = false;
        if (end < lines->to || (lines->ended && (end > lines->from || lines->inside_line))) {
            end_line(lines, end, line);
            return PULL_ITEM;
        }
        if (lines->ended)
            return PULL_END;
        if (!make_room(lines)) {
            line->goes_on = true;
            hand_out(lines, last_character(lines), line);
            return PULL_ITEM;
        }
        if (should_announce(lines))
            return PULL_WAITING;
        size_t size;
        if (!decoder_read(&lines->decoder, lines->text + lines->to, LINE_PART_MAX_BYTES - lines->to,
                          &size, error))
            return PULL_FAILED;
        lines->to += size;
        lines->ended = size == 0;
    }
}
