#include "preflight/notes.h"

#include <inttypes.h>

static const char *const oddity_notes[ODDITIES] = {
    [ODDITY_TRIMMED] = "dropped the blanks around the word; --verbatim keeps them",
    [ODDITY_NORMALISED] = "normalising to NFC changed the word's bytes; --verbatim keeps them",
    [ODDITY_UNICODE_SPACE] = "has a Unicode space, and --tokens splits only at spaces and tabs; to "
                             "split at that one, give it as --separator",
    [ODDITY_JOHN_COMMENT] = "is taken as a word, though it looks like a comment; "
                            "--comment='#!comment:' passes over such lines",
    [ODDITY_HASHCAT_HEX] =
        "is taken as it stands, and not as hexadecimal; --comment='$HEX[' passes "
        "over such lines",
    [ODDITY_SINGLE_TOKENS] =
        "this line and all the others have one token each, so nothing moves; "
        "to permute the lines themselves, use --pool or join them with paste -s",
    [ODDITY_OWN_FILE] = "is a file that permgen wrote, and its lines are permuted again; to read "
                        "them, use --decompress or zstd -dc",
};

void note_oddity(void *context, enum oddity oddity, struct origin origin) {
    struct caller *caller = context;
    char where[PATH_MAX];
    if (!(caller->notes_given & 1U << oddity))
        caller_note(caller, false, "%s: %s", origin_text(origin, where, sizeof where),
                    oddity_notes[oddity]);
    caller->notes_given |= 1U << oddity;
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

void note_findings(const struct caller *caller, const struct findings *findings) {
    const struct input_report *report = &findings->input;
    const uint64_t too_short = findings->unused.too_short;
    if (report->bad_lines)
        caller_note(caller, true, "skipped %" PRIu64 " bad line%s; the first is %s",
                    report->bad_lines, plural(report->bad_lines), report->first_bad.message);
    if (too_short)
        caller_note(caller, false, "left out %" PRIu64 " word%s shorter than --take asks for",
                    too_short, plural(too_short));
}

static const char *why_empty(const struct selection_rules *selection,
                             const struct findings *findings) {
    const struct input_report *report = &findings->input;
    const struct unused_words *unused = &findings->unused;
    if (selection->range.bounded && big_is_zero(&selection->range.lines))
        return "--limit is 0";
    if (selection->is_sampled && big_is_zero(&selection->sample_lines))
        return "--sample is 0";
    if (!report->words)
        return report->wrong_length ? "--min-word-length or --max-word-length left out every word"
               : report->comments   ? "--comment left out every line"
                                    : "the input has no words";
    if (unused->too_short == report->words)
        return "every word is shorter than --take asks for";
    if (unused->too_short + unused->without_start == report->words)
        return "none starts as --starts-with asks";
    if (selection->is_sharded)
        return "none falls to this shard";
    return "--skip is past the last one";
}

void note_why_empty(const struct caller *caller, const struct job *job,
                    const struct findings *findings) {
    caller_note(caller, false, "no lines: %s", why_empty(&job->selection, findings));
}
