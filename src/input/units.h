/* Splits a line into units: characters, bytes or whole units. A whole unit, which the manual
 * calls a piece, is a token or a line of a pool. Those keep their bytes, and only a word that is
 * split into characters is put in NFC. */
#ifndef INPUT_UNITS_H
#define INPUT_UNITS_H

#include "core/unicode.h"
#include "input/lines.h"
#include "input/oddities.h"
#include "input/sort.h"

enum line_fault {
    FAULT_NONE,
    FAULT_NUL,
    FAULT_ENCODING,
    FAULT_TOO_LONG,
    FAULT_HEX_BREAK,    /* $HEX[...] spells a NUL or a line end */
    FAULT_HEX_ENCODING, /* or invalid UTF-8 */
};

/* Set `site`. The rest is scratch space, for a line of at most LINE_PART_MAX_BYTES. */
struct splitter {
    struct oddity_site site; /* with the rules */
    int32_t normal[NORMAL_ROOM(LINE_PART_MAX_BYTES)];
    uint8_t from_hex[LINE_PART_MAX_BYTES / 2];
    uint8_t spellings[LINE_PART_MAX_BYTES + 1];
};

struct line_units {
    enum line_fault fault;
    size_t units; /* all of them, even if too many; with FAULT_TOO_LONG or FAULT_NONE */
};

struct line line_of(struct bytes text);

/* Checks for NUL and, unless the units are bytes, for invalid UTF-8. */
enum line_fault units_check(const struct input_rules *rules, struct line line);

/* A line that has passed that check, in NFC unless the rules keep all bytes as they are. The result
 * may point into the splitter. */
struct bytes units_in_nfc(struct splitter *splitter, struct line line);

/* If the text is exactly $HEX[...], and the rules read that, replaces it with the bytes that it
 * spells, in a `room` of half its size. Those are not checked. */
bool units_decode_hex(const struct input_rules *rules, struct bytes *text, uint8_t *room);

/* Whether the line starts with one of the rules' comments. */
bool units_are_comment(struct splitter *splitter, struct line line);

struct line_units units_to_phrase(struct splitter *splitter, struct line line,
                                  struct phrase *phrase);

/* For a line of a pool: its spellings, each ended by LF, in the splitter. The units are counted as
 * they would be in a word. */
struct line_units units_to_spellings(struct splitter *splitter, struct line line,
                                     struct bytes *spellings);

/* Where the last separator or blank between tokens starts, or 0 if there is none. */
size_t units_last_break(const struct input_rules *rules, struct bytes text);

/* Whether the line is a short word of one-byte units just as it stands, as most are. Blanks, and
 * the first bytes of $HEX[ and of John's comments, come no later in ASCII than '$'. */
static inline bool units_are_plain(const struct input_rules *rules, const struct line *line) {
    const size_t size = line->text.size;
    return line->is_ascii && !rules->tokens && size && size <= SORT_ASCII_MAX &&
           line->text.data[0] > '$' && !is_blank(line->text.data[size - 1]);
}

/* The rules for grapheme clusters change from one version to the next. */
const char *units_unicode_version(void);

#endif
