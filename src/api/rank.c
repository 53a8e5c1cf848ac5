/* Finds a line's first position. A line has two readings: as units, split as a word is, and as
 * printed. Each is looked for by its bytes and, in case no line of the whole job has those, by
 * canonical equivalence. */
#include "api/handle.h"
#include "job/option_text.h"
#include "plan/printed.h"
#include "plan/ranks.h"
#include "plan/seek.h"
#include "run/notes.h"

#include <stdlib.h>

/* What has come of the two readings so far, by one way of matching. */
struct matches {
    struct printed_line line;

    bool has_units;
    bool units_print_so; /* the line with those units has this very text */
    struct big units_position;

    enum printed_search printed;
    struct big printed_position;
};

struct finder {
    struct sections *sections;
    struct error *error;
    bool has_affixes, is_pool;

    struct error split_error; /* why the line cannot be a word, if it cannot */
    struct phrase phrase;
    bool is_unicode; /* so it has equivalents */
    struct matches exact, equivalent;

    /* What the two lines point into. */
    uint8_t *from_hex;
    int32_t *in_nfd, *search_room;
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

static bool wants_printed(const struct matches *matches) {
    return matches->printed == PRINTED_ABSENT && !matches->units_print_so;
}

static bool search_section(struct finder *finder, struct matches *matches) {
    const enum printed_search by_units =
        matches->has_units || finder->split_error.status
            ? PRINTED_ABSENT
            : section_find_units(finder->sections, &finder->phrase, matches->line.matching,
                                 finder->error);
    if (by_units == PRINTED_FAILED)
        return false;
    if (by_units == PRINTED_TOO_AMBIGUOUS)
        return fail(
            finder->error, PERMGEN_NOT_FOUND,
            "--rank: too many of the line's units are equal to try each way of matching them");
    if (by_units == PRINTED_FOUND) {
        matches->has_units = true;
        matches->units_print_so =
            !finder->has_affixes && node_prints_as(section_node(finder->sections), &matches->line);
        if (!find_position(finder, &matches->units_position))
            return false;
    }
    if (!wants_printed(matches))
        return true;
    matches->printed = section_find_printed(finder->sections, &matches->line, finder->error);
    return matches->printed == PRINTED_FOUND ? find_position(finder, &matches->printed_position)
                                             : matches->printed != PRINTED_FAILED;
}

/* Where all is ASCII, as in most lists, only equal bytes are equivalent. */
static bool wants_equivalent(const struct finder *finder) {
    const struct word *word = finder->sections->word;
    if (!finder->is_unicode || has_line(&finder->exact))
        return false;
    return word->pool || finder->has_affixes || !text_is_ascii(finder->exact.line.text) ||
           !text_is_ascii(
               finder->sections->rules->joins.each[finder->sections->section.join].text) ||
           !text_is_ascii((struct bytes){word->text, kinds_text_bytes(word->kind, word->kinds)});
}

/* The units may be found in a later section than the text. Once they are, the rest of a plain list
 * is left unread. */
static bool search(struct finder *finder) {
    const bool reads_on =
        finder->has_affixes || finder->is_pool || finder->sections->rules->joins.count > 1;
    while (!finder->exact.has_units || (reads_on && wants_printed(&finder->exact))) {
        const enum pull pulled = sections_next(finder->sections, finder->error);
        if (pulled != PULL_ITEM)
            return pulled == PULL_END;
        if (!search_section(finder, &finder->exact) ||
            (wants_equivalent(finder) && !search_section(finder, &finder->equivalent)))
            return false;
    }
    return true;
}

/* The units come first, unless they are another line's just because a whole unit holds a separator.
 * People go on from a rank, so a note gives the other position if it may be the one that is meant.
 */
static const struct big *choose_reading(const struct finder *finder, const struct matches *matches,
                                        const struct caller *caller) {
    if (matches->printed != PRINTED_FOUND)
        return &matches->units_position;
    if (!matches->has_units || !(matches->units_print_so || finder->has_affixes))
        return &matches->printed_position;
    char digits[BIG_TEXT_BYTES];
    if (big_compare(&matches->units_position, &matches->printed_position) != 0)
        caller_note(caller, true,
                    "--rank: took LINE as the units alone%s; the first line that is printed just "
                    "so is at %s",
                    finder->has_affixes ? ", with no prefix or suffix" : "",
                    big_format(&matches->printed_position, digits));
    return &matches->units_position;
}

static bool conclude(const struct finder *finder, const struct caller *caller,
                     struct big *position) {
    const struct matches *best = has_line(&finder->exact) ? &finder->exact : &finder->equivalent;
    if (has_line(best)) {
        big_copy(position, choose_reading(finder, best, caller));
        return true;
    }
    if (finder->exact.printed == PRINTED_TOO_AMBIGUOUS || best->printed == PRINTED_TOO_AMBIGUOUS)
        return fail(finder->error, PERMGEN_NOT_FOUND,
                    "--rank: the line can be cut into units in too many ways to try; write it as a "
                    "word is written, with its tokens apart");
    if (finder->split_error.status)
        return fail_with(finder->error, &finder->split_error);
    return fail(finder->error, PERMGEN_NOT_FOUND, "--rank: the job has no such line");
}

static bool has_text(struct affixes affixes) {
    const struct bytes first = affixes.each->text;
    return affixes.count > 1 || (first.size && *first.data != '\n');
}

/* With its joins and affixes, a line can be longer than any word. */
static bool read_units(struct finder *finder, const struct job *job, struct bytes line) {
    return argument_split(&job->input, "rank", line, &finder->phrase, &finder->split_error) ||
           ((has_text(job->lines.joins) || finder->has_affixes) &&
            finder->split_error.status == PERMGEN_BAD_USAGE) ||
           fail_with(finder->error, &finder->split_error);
}

/* hashcat shows a line that is not ASCII as $HEX[...], so the printed reading takes that too. */
static bool read_printed(struct finder *finder, const struct job *job, struct bytes text) {
    finder->from_hex = malloc(text.size / 2 + 1);
    finder->in_nfd = malloc(NORMAL_ROOM(text.size) * sizeof(int32_t));
    finder->search_room = malloc(NORMAL_ROOM(LINE_MAX_BYTES) * sizeof(int32_t));
    if (!finder->from_hex || !finder->in_nfd || !finder->search_room)
        return fail_memory(finder->error);
    units_decode_hex(&job->input, &text, finder->from_hex);
    finder->exact.line = (struct printed_line){.matching = BY_BYTES, .text = text};
    finder->is_unicode = !job->input.bytes && utf8_is_valid(text);
    if (finder->is_unicode)
        finder->equivalent.line = (struct printed_line){
            BY_EQUIVALENCE, unicode_normalise(text, NFD, finder->in_nfd), finder->search_room};
    return true;
}

static bool rank_line(const struct job *job, struct caller *caller, const char *line,
                      struct big *position) {
    struct finder finder = {.error = &caller->error,
                            .has_affixes =
                                has_text(job->lines.prefixes) || has_text(job->lines.suffixes),
                            .is_pool = job->pool != NULL,
                            .exact.printed = PRINTED_ABSENT,
                            .equivalent.printed = PRINTED_ABSENT};
    struct pass pass = {0};
    bool searched = read_units(&finder, job, bytes_of(line)) &&
                    read_printed(&finder, job, bytes_of(line)) &&
                    pass_open(&pass, job, caller, PASS_ONCE);
    finder.sections = pass.sections;
    searched = searched && search(&finder);
    if (searched) {
        struct findings findings;
        pass_findings(&pass, &findings);
        note_findings(caller, &findings);
    }
    pass_close(&pass);
    free(finder.from_hex);
    free(finder.in_nfd);
    free(finder.search_room);
    return searched && conclude(&finder, caller, position);
}

static bool find_printed(struct finder *finder, struct big *position) {
    for (enum pull pulled; (pulled = sections_next(finder->sections, finder->error)) != PULL_END;) {
        const enum printed_search found =
            pulled == PULL_ITEM
                ? section_find_printed(finder->sections, &finder->exact.line, finder->error)
                : PRINTED_FAILED;
        if (found == PRINTED_TOO_AMBIGUOUS)
            return fail_input(finder->error,
                              "the line can be cut into units in too many ways to try");
        if (found != PRINTED_ABSENT)
            return found == PRINTED_FOUND && find_position(finder, position);
    }
    return fail(finder->error, PERMGEN_NOT_FOUND, "the job has no such line");
}

static bool rank_printed(const struct job *job, struct caller *caller, const char *line,
                         struct big *position) {
    struct finder finder = {.error = &caller->error,
                            .exact.line = {BY_BYTES, .text = bytes_of(line)}};
    struct pass pass = {0};
    const bool is_open = pass_open(&pass, job, caller, PASS_ONCE);
    finder.sections = pass.sections;
    const bool is_found = is_open && find_printed(&finder, position);
    pass_close(&pass);
    return is_found;
}

typedef bool ranker(const struct job *job, struct caller *caller, const char *line,
                    struct big *position);

static permgen_status rank_with(ranker *rank, permgen_job *job, const char *line,
                                const char **position) {
    struct big found;
    const bool ranked =
        call_begin(job, CALL_RANK, NULL) && rank(job->resolved, &job->caller, line, &found);
    *position = ranked ? big_format(&found, job->position) : NULL;
    return call_end(job);
}

permgen_status permgen_rank(permgen_job *job, const char *line, const char **position) {
    return rank_with(rank_line, job, line, position);
}

permgen_status permgen_rank_exact(permgen_job *job, const char *line, const char **position) {
    return rank_with(rank_printed, job, line, position);
}
