/* Splits a line into units: characters, bytes or tokens. */
#ifndef INPUT_UNITS_H
#define INPUT_UNITS_H

#include "input/lines.h"
#include "input/sort.h"

enum line_fault { FAULT_NONE, FAULT_NUL, FAULT_ENCODING, FAULT_TOO_LONG };

/* What is accepted, but may not be read as the user meant it. */
enum oddity {
    ODDITY_TRIMMED,
    ODDITY_NORMALISED,
    ODDITY_UNICODE_SPACE, /* inside a token */
    ODDITY_JOHN_COMMENT,
    ODDITY_HASHCAT_HEX,
    ODDITY_SINGLE_TOKENS, /* of the whole input */
    ODDITY_OWN_FILE,      /* of a list */
    ODDITIES,
};

/* NFC makes no text more than three times as long, or its decomposition four times. */
struct splitter {
    int32_t code_points[4 * LINE_PART_MAX_BYTES];
    uint8_t normal[3 * LINE_PART_MAX_BYTES];
    uint8_t spellings[3 * LINE_PART_MAX_BYTES + 1];
};

struct line_units {
    enum line_fault fault;
    size_t units;      /* all of them, even if too many; with FAULT_TOO_LONG or FAULT_NONE */
    unsigned oddities; /* a bit for each */
};

struct line line_of(struct bytes text);

/* Checks the text and brings it to NFC, as far as the rules ask for that. The result may point into
 * the splitter. The line is at most LINE_PART_MAX_BYTES. */
enum line_fault units_normalise(struct splitter *splitter, const struct input_rules *rules,
                                struct line line, struct bytes *text);

/* Whether the line starts with one of the rules' comments. */
bool units_are_comment(struct splitter *splitter, const struct input_rules *rules,
                       struct line line);

struct line_units units_to_phrase(struct splitter *splitter, const struct input_rules *rules,
                                  struct line line, struct phrase *phrase);

/* For a line of a pool: its spellings, each ended by LF, in the splitter. The units are counted as
 * they would be in a word. */
struct line_units units_to_spellings(struct splitter *splitter, const struct input_rules *rules,
                                     struct line line, struct bytes *spellings);

/* Where the last separator or blank between tokens starts, or 0 if there is none. */
size_t units_last_break(const struct input_rules *rules, struct bytes text);

/* Whether the line is a short word of one-byte units just as it stands, as most are. Blanks,
 * and the first bytes of lines that get a note, come no later in ASCII than '$'. */
static inline bool units_are_plain(const struct input_rules *rules, const struct line *line) {
    const size_t size = line->text.size;
    return line->is_ascii && !rules->tokens && size && size <= SORT_ASCII_MAX &&
           line->text.data[0] > '$' && !is_blank(line->text.data[size - 1]);
}

/* The rules for grapheme clusters change from one version to the next. */
const char *units_unicode_version(void);

#endif
