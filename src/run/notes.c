#include "run/notes.h"

#include <inttypes.h>
#include <stdio.h>

static bool limits_length_without_take(const struct line_rules *rules) {
    return rules->limits_length && !rules->take_min;
}

static const char take_advice[] = "without -k, each line has as many units as its word or pool, "
                                  "whatever the limits on length; give a range, as in -k 1-8";

void note_options(const struct caller *caller, const struct job *job) {
    if (job->lines.repeat && limits_length_without_take(&job->lines))
        caller_note(caller, false, "%s", take_advice);
}

void note_findings(const struct caller *caller, const struct findings *findings) {
    const struct input_report *report = &findings->input;
    const uint64_t too_short = findings->unused.too_short;
    if (report->bad_lines)
        caller_note(caller, true, "skipped %" PRIu64 " bad line%s; the first is %s",
                    report->bad_lines, plural(report->bad_lines), report->first_bad.message);
    if (findings->unused.without_unit && !findings->is_pool)
        caller_note(caller, false, "left out %" PRIu64 " word%s without a unit that %s",
                    findings->unused.without_unit, plural(findings->unused.without_unit),
                    findings->is_in_order ? "--require or --anywhere names, as often as it is named"
                                          : "--require or --place names");
    if (too_short && !findings->is_pool)
        caller_note(caller, false, "left out %" PRIu64 " word%s shorter than --take asks for",
                    too_short, plural(too_short));
}

/* NULL if the sections were there, and were all cut. */
static const char *why_empty(const struct job *job, const struct findings *findings) {
    const struct input_report *report = &findings->input;
    const struct unused_words *unused = &findings->unused;
    const struct selection_rules *selection = &job->selection;
    if (selection->range.bounded && big_is_zero(&selection->range.lines))
        return "--limit is 0";
    if (selection->is_sampled && big_is_zero(&selection->sample_lines))
        return "--sample is 0";
    if (!report->words)
        return report->wrong_length ? "--min-word-length or --max-word-length left out every word"
               : report->comments   ? "--comment left out every line"
                                    : "the input has no words";
    if (unused->found_lines)
        return selection->is_sharded ? "none falls to this shard" : "--skip is past the last one";
    if (unused->cuts)
        return NULL;
    if (unused->without_unit && findings->is_in_order)
        return findings->is_pool ? "with --in-order, naming a unit again names the next line that "
                                   "has it, and there is none"
                                 : "no word has all the units that --require and --anywhere name, "
                                   "as often as they are named";
    if (unused->without_unit)
        return unused->too_short
                   ? "no word that --take allows has all the units that --require and --place name"
                   : "no word has all the units that --require and --place name";
    if (job->lines.repeat)
        return "--take=K- ends at the number of units that there are, which is under K; give an "
               "end, as in "
               "--take=K-M";
    return findings->is_pool ? "the pool has fewer units than --take asks for; see --repeat"
                             : "every word is shorter than --take asks for";
}

static const char *why_cut(const struct line_rules *rules, enum cut cut) {
    if (cut == CUT_BY_START)
        return "none starts as --starts-with asks";
    if (cut == CUT_BY_PLACE_OUTSIDE)
        return "--place names a place that the line does not have";
    if (cut == CUT_BY_SHARED_PLACE)
        return "--place puts two units in one place, counting from both ends";
    if (cut == CUT_BY_UNIT_PLACED_TOO_OFTEN)
        return "--place uses a unit more often than it occurs (see --repeat)";
    if (cut == CUT_BY_UNIT_REQUIRED_TOO_OFTEN)
        return "--require asks for a unit more often than it occurs; in a pool, a UNIT names one "
               "line and its equals (see --repeat)";
    if (cut == CUT_BY_REQUIRE)
        return "--take leaves no room for all the units that --require asks for";
    if (rules->max_length == LENGTH_UNLIMITED)
        return "none is as long as --min-length asks";
    return rules->min_length ? "none has a length from --min-length to --max-length"
                             : "none is as short as --max-length asks";
}

void note_why_empty(const struct caller *caller, const struct job *job,
                    const struct findings *findings) {
    const char *why = why_empty(job, findings);
    if (why) {
        caller_note(caller, false, "no lines: %s", why);
        return;
    }
    char reasons[1024] = "";
    size_t size = 0;
    for (unsigned cut = CUT_BY_START; cut; cut /= 2) /* what came nearest to a line first */
        if (findings->unused.cuts & cut)
            size += (size_t)snprintf(reasons + size, sizeof reasons - size, "%s%s",
                                     size ? "; for other takes or words, " : "",
                                     why_cut(&job->lines, cut));
    const bool wants_take = findings->unused.cuts & CUT_BY_LENGTH && !job->lines.repeat &&
                            limits_length_without_take(&job->lines);
    caller_note(caller, false, "no lines: %s%s%s", reasons, wants_take ? "; " : "",
                wants_take ? take_advice : "");
}
