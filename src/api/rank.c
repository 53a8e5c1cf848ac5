#include "api/rank.h"

#include "job/arguments.h"
#include "plan/printed.h"
#include "plan/ranks.h"
#include "preflight/notes.h"

#include <stdlib.h>

struct finder {
    struct sections *sections;
    struct error *error;
    bool has_affixes; /* so the two readings can be lines with different text */

    struct error split_error; /* why the line cannot be a word, if it cannot */
    struct phrase phrase;
    bool is_found;
    struct big position;

    struct bytes text, normal;   /* as it was given, and in NFC */
    enum printed_search printed; /* what has come of that reading so far */
    struct big printed_position;
};

static bool find_position(struct finder *finder, struct big *position) {
    if (!section_rank_here(finder->sections, position, finder->error))
        return false;
    big_add(position, position, tally_total(&finder->sections->start));
    return true;
}

static bool wants_printed(const struct finder *finder) {
    return finder->printed == PRINTED_ABSENT && (!finder->is_found || finder->has_affixes);
}

static bool search_section(struct finder *finder) {
    if (!finder->is_found && !finder->split_error.status &&
        section_find(finder->sections, &finder->phrase)) {
        finder->is_found = true;
        if (!find_position(finder, &finder->position))
            return false;
    }
    if (!wants_printed(finder))
        return true;
    finder->printed = section_find_printed(finder->sections, finder->text, finder->error);
    if (finder->printed == PRINTED_ABSENT && !bytes_equal(finder->normal, finder->text))
        finder->printed = section_find_printed(finder->sections, finder->normal, finder->error);
    return finder->printed == PRINTED_FOUND ? find_position(finder, &finder->printed_position)
                                            : finder->printed != PRINTED_FAILED;
}

/* The units come first, even if they are found in a later section than the text. */
static bool search(struct finder *finder) {
    while (!finder->is_found || wants_printed(finder)) {
        const enum pull pulled = sections_next(finder->sections, finder->error);
        if (pulled != PULL_ITEM)
            return pulled == PULL_END;
        if (!search_section(finder))
            return false;
    }
    return true;
}

static bool conclude(const struct finder *finder, const struct caller *caller,
                     struct big *position) {
    char digits[BIG_TEXT_BYTES];
    if (finder->is_found && finder->has_affixes && finder->printed == PRINTED_FOUND &&
        big_compare(&finder->position, &finder->printed_position) != 0)
        caller_note(
            caller, true,
            "--rank: took LINE as the units alone, with no prefix or suffix; the line that is "
            "printed just so is at %s",
            big_format(&finder->printed_position, digits));
    big_copy(position, finder->is_found ? &finder->position : &finder->printed_position);
    if (finder->is_found || finder->printed == PRINTED_FOUND)
        return true;
    if (finder->printed == PRINTED_TOO_AMBIGUOUS)
        return fail(finder->error, PERMGEN_NOT_FOUND,
                    "--rank: the line can be cut into units in too many ways to try; write it as a "
                    "word is written, with its tokens apart");
    if (finder->split_error.status)
        return fail_with(finder->error, &finder->split_error);
    return fail(finder->error, PERMGEN_NOT_FOUND, "--rank: the job has no such line");
}

static bool has_affixes(const struct line_rules *rules) {
    return rules->prefixes.text[0].size || rules->prefixes.count > 1 ||
           rules->suffixes.text[0].size || rules->suffixes.count > 1;
}

/* `normal` has room for three times the line. With its joins and affixes, a line can be longer than
 * any word. */
static bool read_line(struct finder *finder, const struct job *job, const char *line,
                      char *normal) {
    finder->text = finder->normal = bytes_of(line);
    if (!argument_split(&job->input, "rank", finder->text, &finder->phrase, &finder->split_error))
        return ((job->lines.join.size || finder->has_affixes) &&
                finder->split_error.status == PERMGEN_BAD_USAGE) ||
               fail_with(finder->error, &finder->split_error);
    if (!argument_normalise(&job->input, "rank", line, normal, finder->error))
        return false;
    finder->normal = bytes_of(normal);
    return true;
}

bool rank_line(const struct job *job, struct caller *caller, const char *line,
               struct big *position) {
    struct finder finder = {.error = &caller->error,
                            .has_affixes = has_affixes(&job->lines),
                            .printed = PRINTED_ABSENT};
    struct pass pass = {0};
    char *normal = malloc(3 * strlen(line) + 1);
    bool searched =
        (normal ? read_line(&finder, job, line, normal) : fail_memory(&caller->error)) &&
        pass_open(&pass, job, caller, PASS_ONCE);
    finder.sections = pass.sections;
    searched = searched && search(&finder);
    if (searched) {
        struct findings findings;
        pass_findings(&pass, &findings);
        note_findings(caller, &findings);
    }
    pass_close(&pass);
    free(normal);
    return searched && conclude(&finder, caller, position);
}
