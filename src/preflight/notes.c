#include "preflight/notes.h"

#include <inttypes.h>

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

void note_findings(const struct caller *caller, const struct findings *findings) {
    const struct input_report *report = &findings->input;
    const uint64_t too_short = findings->unused.too_short;
    char where[PATH_MAX];
    if (report->first_trimmed.list)
        caller_note(caller, false, "%s: dropped the blanks around the word; --verbatim keeps them",
                    origin_text(report->first_trimmed, where, sizeof where));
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
