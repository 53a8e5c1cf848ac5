#include "input/oddities.h"

#include "core/unicode.h"

#include <limits.h>
#include <stdio.h>
#include <utf8proc.h>

static const struct {
    bool is_vital; /* where the input has whole units */
    const char *text;
} notes[ODDITIES] = {
    [ODDITY_TRIMMED] = {false, "dropped the blanks around the word; --verbatim keeps them"},
    [ODDITY_NORMALISED] = {false,
                           "normalising to NFC changed the word's bytes; --verbatim keeps them"},
    [ODDITY_BLANKS_DROPPED] =
        {true,
         "blanks were dropped here, and perhaps on later lines; write such a piece in hexadecimal, "
         "as $HEX[20] for one space, or else keep all text as it is with --verbatim"},
    [ODDITY_BLANK_UNIT] =
        {true, "blanks were dropped, and with them a whole piece; write one space as $HEX[20], or "
               "else keep all text as it is with --verbatim (and --separator, for tokens)"},
    [ODDITY_EMPTY_HEX] = {true, "$HEX[] is dropped, since a piece cannot be empty; for lines that "
                                "leave pieces out, give --take a range"},
    [ODDITY_QUOTES] = {true, "quotes are kept as text, and do not group as CSV's do; take them "
                             "out, and write a piece that holds a separator as $HEX[...]"},
    [ODDITY_BTCRECOVER_MARK] = {true, "btcrecover's marks (^, $ and +) are taken as text; take "
                                      "them out, and say the same with --place and --require"},
    [ODDITY_BROKEN_HEX] = {true, "is taken as text, since $HEX[ is not followed by just pairs of "
                                 "hexadecimal digits and a ]; mend it, or use --verbatim"},
    [ODDITY_ONLY_SEPARATORS] = {true, "has only separators, so it is dropped; write a piece that "
                                      "holds the separator as $HEX[...]"},
    [ODDITY_JOHN_COMMENT] = {false, "is taken as a word, though it looks like a comment; "
                                    "--comment='#!comment:' passes over such lines"},
    [ODDITY_OWN_FILE] = {false, "is a file that permgen wrote, and its lines are permuted again; "
                                "to read them, use --decompress or zstd -dc"},
    [ODDITY_NO_SEPARATOR] = {true, "no line has the separator, so each is one piece; check "
                                   "--separator, which has no escapes: a tab is $'\\t' in bash"},
    [ODDITY_SINGLE_TOKENS] = {false,
                              "this line and all the others have one token each, so nothing moves; "
                              "to permute the lines themselves, use --pool"},
    [ODDITY_POOL_OF_ONE] = {true, "is the pool's only unit, so nothing moves; put one piece on "
                                  "each line, or use --tokens without --pool"},
    [ODDITY_SHARED_SPELLING] =
        {false, "shares a spelling with an earlier line, so a text can come more than once"},
};

static void give_note(const struct oddity_site *site, bool is_vital, const char *text) {
    char where[PATH_MAX], note[PATH_MAX + 256];
    snprintf(note, sizeof note, "%s: %s", origin_text(site->origin, where, sizeof where), text);
    site->log->on_note(site->log->context, note, is_vital && rules_keep_units_whole(site->rules));
}

void note_oddity(const struct oddity_site *site, enum oddity oddity) {
    if (!site->log || site->log->sorts_noted & 1U << oddity)
        return;
    site->log->sorts_noted |= 1U << oddity;
    give_note(site, notes[oddity].is_vital, notes[oddity].text);
}

/* ---- Characters that cannot be seen */

enum { REPLACEMENT_CHARACTER = 0xFFFD };

/* NULL for a character that shows as itself. */
static const char *invisible_sort(int32_t point) {
    switch (utf8proc_category(point)) {
    case UTF8PROC_CATEGORY_CC:
        return point == '\t' ? "a tab" : "a control character";
    case UTF8PROC_CATEGORY_CF:
        return point == 0x200B ? "a zero-width space" : "a format character";
    case UTF8PROC_CATEGORY_ZS:
        return point == ' ' ? NULL : point == 0xA0 ? "a no-break space" : "a Unicode space";
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
        return "a Unicode line end";
    default:
        return point == REPLACEMENT_CHARACTER            ? "the mark of a failed conversion"
               : utf8proc_get_property(point)->ignorable ? "an invisible character"
                                                         : NULL;
    }
}

/* A letter, a mark or a symbol; or an emoji that is newer than utf8proc. */
static bool can_be_joined(int32_t point) {
    const char *category = utf8proc_category_string(point);
    return strchr("LM", *category) || (point >= 0x80 && *category == 'S') ||
           strcmp(category, "Cn") == 0;
}

static bool is_tag(int32_t point) {
    return point >= 0xE0020 && point <= 0xE007F;
}

/* Joiners are spelling in Persian and in the Indic scripts, where a word may end with a virama and
 * a joiner. They build emoji too, as do tags, and variation selectors, which are marks. */
static bool belongs_between(int32_t before, int32_t point, int32_t after) {
    enum { NON_JOINER = 0x200C, JOINER = 0x200D, KEYCAP = 0x20E3, BLACK_FLAG = 0x1F3F4 };
    enum { VIRAMA_CLASS = 9 };
    if (point == NON_JOINER || point == JOINER)
        return (can_be_joined(before) && can_be_joined(after)) ||
               utf8proc_get_property(before)->combining_class == VIRAMA_CLASS;
    if (utf8proc_category(point) == UTF8PROC_CATEGORY_MN)
        return before >= 0x80 || after == KEYCAP;
    return is_tag(point) && (before == BLACK_FLAG || is_tag(before));
}

static void note_character(const struct oddity_site *site, int32_t point) {
    struct oddity_log *log = site->log;
    unsigned known = 0;
    while (known < log->characters_noted && log->character[known] != point)
        known++;
    if (known < log->characters_noted || known == MOST_CHARACTERS_NOTED)
        return;
    log->character[log->characters_noted++] = point;
    char text[256];
    snprintf(text, sizeof text,
             "a piece has U+%04X, %s, which is kept; delete it, split at it with --separator or, "
             "if it is meant, write the piece as $HEX[...]",
             (unsigned)point, invisible_sort(point));
    give_note(site, true, text);
}

/* Moves past a character, or with --bytes past a byte that is none. 0 at the end. */
static int32_t next_character(struct bytes text, size_t *at) {
    if (*at == text.size)
        return 0;
    int32_t point;
    const size_t size = utf8_decode(text, *at, &point);
    *at += MAX(size, 1);
    return size ? point : '?';
}

static void note_invisible_characters(const struct oddity_site *site, struct bytes unit) {
    size_t at = 0;
    while (at < unit.size && unit.data[at] >= ' ' && unit.data[at] <= '~')
        at++;
    int32_t before = at ? unit.data[at - 1] : 0;
    for (int32_t point = next_character(unit, &at), after; point; before = point, point = after) {
        after = next_character(unit, &at);
        if (invisible_sort(point) && !belongs_between(before, point, after))
            note_character(site, point);
    }
}

/* ---- The marks of other programs. Whole units such as ^_^, pa$$ and + are not taken for those. */

static bool is_in_word(uint8_t byte) {
    const unsigned small = byte | 0x20U;
    return byte >= 0x80 || (byte >= '0' && byte <= '9') || (small >= 'a' && small <= 'z');
}

static bool has_anchor(struct bytes unit) {
    const uint8_t *last = unit.data + unit.size - 1;
    return unit.size > 1 && ((unit.data[0] == '^' && is_in_word(unit.data[1])) ||
                             (*last == '$' && is_in_word(last[-1])));
}

static bool is_marked_as_required(struct bytes line) {
    return line.size > 2 && line.data[0] == '+' && is_blank(line.data[1]) &&
           (line.data[2] == '^' || is_in_word(line.data[2]));
}

void note_unit_oddities(const struct oddity_site *site, struct bytes unit) {
    if (!site->log || !unit.size)
        return;
    note_invisible_characters(site, unit);
    if (unit.size > 1 && (unit.data[0] == '"' || bytes_start_with(unit, bytes_of("“"))))
        note_oddity(site, ODDITY_QUOTES);
    if (has_anchor(unit))
        note_oddity(site, ODDITY_BTCRECOVER_MARK);
}

static bool has_only_separators(struct bytes line, struct bytes separator) {
    while (line.size && bytes_start_with(line, separator))
        line = bytes_after(line, separator.size);
    return !line.size;
}

void note_line_oddities(const struct oddity_site *site, struct bytes line) {
    const struct input_rules *rules = site->rules;
    if (bytes_start_with(line, bytes_of("#!comment:")))
        note_oddity(site, ODDITY_JOHN_COMMENT);
    if (!rules_keep_units_whole(rules) || !line.size)
        return;
    if (is_marked_as_required(line))
        note_oddity(site, ODDITY_BTCRECOVER_MARK);
    if (rules->separator.size && has_only_separators(line, rules->separator))
        note_oddity(site, ODDITY_ONLY_SEPARATORS);
    if (rules->tokens && !rules->separator.size && !trim_blanks(line).size)
        note_oddity(site, ODDITY_BLANK_UNIT);
}
