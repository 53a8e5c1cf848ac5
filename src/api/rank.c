/* A line has two readings: as units, split as a word is, and as printed. Each is looked for by its
 * bytes and, in case no line of the whole job has those, by canonical equivalence. */
#include "api/rank.h"

#include "job/arguments.h"
#include "plan/printed.h"
#include "plan/ranks.h"
#include "preflight/notes.h"

#include <stdlib.h>

/* What has come of the two readings so far, by one way of matching. */
struct matches {
    enum matching matching;
    struct bytes text; /* the printed reading */
    int32_t *room;     /* as section_find_printed() wants it */

    bool has_units;
    struct big units_position;
    enum printed_search printed;
    struct big printed_position;
};

struct finder {
    struct sections *sections;
    struct error *error;
    bool has_affixes; /* so the two readings can be lines with different text */

    struct error split_error; /* why the line cannot be a word, if it cannot */
    struct phrase phrase;
    struct matches exact, equivalent; /* the second has no room if the line is not Unicode text */
};

static bool find_position(struct finder *finder, struct big *position) {
    if (!section_rank_here(finder->sections, position, finder->error))
        return false;
    big_add(position, position, tally_total(&finder->sections->start));
    return true;
}

static bool has_line(const struct matches *matches) {
    return matches->has_units || matches->printed == PRINTED_FOUND;
}

static bool wants_printed(const struct finder *finder, const struct matches *matches) {
    return matches->printed == PRINTED_ABSENT && (!matches->has_units || finder->has_affixes);
}

static bool search_section(struct finder *finder, struct matches *matches) {
    if (!matches->has_units && !finder->split_error.status &&
        section_find(finder->sections, &finder->phrase, matches->matching)) {
        matches->has_units = true;
        if (!find_position(finder, &matches->units_position))
            return false;
    }
    if (!wants_printed(finder, matches))
        return true;
    matches->printed =
        section_find_printed(finder->sections, matches->text, matches->room, finder->error);
    return matches->printed == PRINTED_FOUND ? find_position(finder, &matches->printed_position)
                                             : matches->printed != PRINTED_FAILED;
}

/* The units come first, even if they are found in a later section than the text. */
static bool search(struct finder *finder) {
    while (!finder->exact.has_units || wants_printed(finder, &finder->exact)) {
        const enum pull pulled = sections_next(finder->sections, finder->error);
        if (pulled != PULL_ITEM)
            return pulled == PULL_END;
        if (!search_section(finder, &finder->exact) ||
            (finder->equivalent.room && !has_line(&finder->exact) &&
             !search_section(finder, &finder->equivalent)))
            return false;
    }
    return true;
}

static bool conclude(const struct finder *finder, const struct caller *caller,
                     struct big *position) {
    const struct matches *best = has_line(&finder->exact) ? &finder->exact : &finder->equivalent;
    char digits[BIG_TEXT_BYTES];
    if (best->has_units && finder->has_affixes && best->printed == PRINTED_FOUND &&
        big_compare(&best->units_position, &best->printed_position) != 0)
        caller_note(
            caller, true,
            "--rank: took LINE as the units alone, with no prefix or suffix; the line that is "
            "printed just so is at %s",
            big_format(&best->printed_position, digits));
    big_copy(position, best->has_units ? &best->units_position : &best->printed_position);
    if (has_line(best))
        return true;
    if (finder->exact.printed == PRINTED_TOO_AMBIGUOUS || best->printed == PRINTED_TOO_AMBIGUOUS)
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

/* With its joins and affixes, a line can be longer than any word. */
static bool read_units(struct finder *finder, const struct job *job, struct bytes line) {
    return argument_split(&job->input, "rank", line, &finder->phrase, &finder->split_error) ||
           ((job->lines.join.size || finder->has_affixes) &&
            finder->split_error.status == PERMGEN_BAD_USAGE) ||
           fail_with(finder->error, &finder->split_error);
}

/* Returns the memory that the texts are in, to be freed, or NULL on failure. hashcat shows a line
 * that is not ASCII as $HEX[...], so the printed reading takes that too. */
static void *read_printed(struct finder *finder, const struct job *job, struct bytes line) {
    const size_t line_room = NORMAL_ROOM(line.size);
    int32_t *room = malloc((PRINTED_ROOM + line_room) * sizeof *room + line.size / 2);
    if (!room) {
        fail_memory(finder->error);
        return NULL;
    }
    units_decode_hex(&job->input, &line, (uint8_t *)(room + PRINTED_ROOM + line_room));
    finder->exact.text = line;
    if (!job->input.bytes && utf8_is_valid(line)) {
        finder->equivalent.text = unicode_normalise(line, NFD, room + PRINTED_ROOM);
        finder->equivalent.room = room;
    }
    return room;
}

bool rank_line(const struct job *job, struct caller *caller, const char *line,
               struct big *position) {
    struct finder finder = {.error = &caller->error,
                            .has_affixes = has_affixes(&job->lines),
                            .exact = {.matching = BY_BYTES, .printed = PRINTED_ABSENT},
                            .equivalent = {.matching = BY_EQUIVALENCE, .printed = PRINTED_ABSENT}};
    struct pass pass = {0};
    void *texts = read_printed(&finder, job, bytes_of(line));
    bool searched = texts && read_units(&finder, job, bytes_of(line)) &&
                    pass_open(&pass, job, caller, PASS_ONCE);
    finder.sections = pass.sections;
    searched = searched && search(&finder);
    if (searched) {
        struct findings findings;
        pass_findings(&pass, &findings);
        note_findings(caller, &findings);
    }
    pass_close(&pass);
    free(texts);
    return searched && conclude(&finder, caller, position);
}
