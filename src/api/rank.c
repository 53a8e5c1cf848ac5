#include "api/rank.h"

#include "job/arguments.h"
#include "plan/printed.h"
#include "preflight/notes.h"

struct finder {
    struct sections *sections;
    struct error *error;
    struct big *position;

    struct error split_error; /* why the line cannot be a word, if it cannot */
    struct phrase phrase;
    bool is_found;

    struct bytes text;
    enum printed_search printed; /* what has come of that reading so far */
};

static bool take_position(struct finder *finder) {
    if (!section_rank_here(finder->sections, finder->position, finder->error))
        return false;
    big_add(finder->position, finder->position, tally_total(&finder->sections->start));
    return true;
}

/* A position found by the text is kept only until the units are found in a later section. */
static bool search_section(struct finder *finder) {
    if (!finder->split_error.status && section_find(finder->sections, &finder->phrase)) {
        finder->is_found = true;
        return take_position(finder);
    }
    if (finder->printed != PRINTED_ABSENT)
        return true;
    finder->printed = section_find_printed(finder->sections, finder->text, finder->error);
    return finder->printed == PRINTED_FOUND ? take_position(finder)
                                            : finder->printed != PRINTED_FAILED;
}

static bool search(struct finder *finder) {
    while (!finder->is_found) {
        const enum pull pulled = sections_next(finder->sections, finder->error);
        if (pulled != PULL_ITEM)
            return pulled == PULL_END;
        if (!search_section(finder))
            return false;
    }
    return true;
}

static bool conclude(const struct finder *finder) {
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

bool rank_line(const struct job *job, struct caller *caller, const char *line,
               struct big *position) {
    struct finder finder = {.error = &caller->error,
                            .position = position,
                            .text = bytes_of(line),
                            .printed = PRINTED_ABSENT};
    /* With its joins, a line can be longer than any word. */
    if (!argument_split(&job->input, "rank", line, &finder.phrase, &finder.split_error) &&
        (!job->lines.join.size || finder.split_error.status != PERMGEN_BAD_USAGE))
        return fail_with(&caller->error, &finder.split_error);

    struct pass pass;
    bool searched = pass_open(&pass, job, caller, PASS_ONCE);
    finder.sections = pass.sections;
    searched = searched && search(&finder);
    if (searched) {
        struct findings findings;
        pass_findings(&pass, &findings);
        note_findings(caller, &findings);
    }
    pass_close(&pass);
    return searched && conclude(&finder);
}
