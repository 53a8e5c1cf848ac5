/* Finds a line's first position. A line has two readings: as units, split as a word is, and as
 * printed. Each is looked for by its bytes and, in case no line of the whole job has those, by
 * canonical equivalence. permgen_rank_exact() takes only the printed reading, by its bytes. */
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

static bool search_printed(struct finder *finder, struct matches *matches) {
    matches->printed = section_find_printed(finder->sections, &matches->line, finder->error);
    return matches->printed == PRINTED_FOUND ? find_position(finder, &matches->printed_position)
                                             : matches->printed != PRINTED_FAILED;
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
    return !wants_printed(matches) || search_printed(finder, matches);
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
static bool search_both_readings(struct finder *finder) {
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
 * People go on from a rank, so a note gives the other position if that may be meant. */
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

static bool differs_from(struct affixes affixes, const char *none) {
    return affixes.count > 1 || !bytes_equal(affixes.each->text, bytes_of(none));
}

/* With its joins and affixes, a line can be longer than any word. */
static bool read_units(struct finder *finder, const struct job *job, struct bytes line) {
    return argument_split(&job->input, "rank", line, &finder->phrase, &finder->split_error) ||
           ((differs_from(job->lines.joins, "") || finder->has_affixes) &&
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

/* The notes on the lists may tell why a line is not found. */
static bool search_lists(struct finder *finder, bool (*search)(struct finder *),
                         const struct job *job, struct caller *caller) {
    struct pass pass = {0};
    const bool is_open = pass_open(&pass, job, caller, PASS_ONCE);
    finder->sections = pass.sections;
    const bool searched = is_open && search(finder);
    if (searched) {
        struct findings findings;
        pass_findings(&pass, &findings);
        note_findings(caller, &findings);
    }
    pass_close(&pass);
    return searched;
}

static bool rank_line(const struct job *job, struct caller *caller, const char *line,
                      struct big *position) {
    struct finder finder = {.error = &caller->error,
                            .has_affixes = differs_from(job->lines.prefixes, "") ||
                                           differs_from(job->lines.suffixes, "\n"),
                            .is_pool = job->pool != NULL,
                            .exact.printed = PRINTED_ABSENT,
                            .equivalent.printed = PRINTED_ABSENT};
    const bool searched = read_units(&finder, job, bytes_of(line)) &&
                          read_printed(&finder, job, bytes_of(line)) &&
                          search_lists(&finder, search_both_readings, job, caller);
    free(finder.from_hex);
    free(finder.in_nfd);
    free(finder.search_room);
    return searched && conclude(&finder, caller, position);
}

static bool search_as_printed(struct finder *finder) {
    while (finder->exact.printed == PRINTED_ABSENT) {
        const enum pull pulled = sections_next(finder->sections, finder->error);
        if (pulled != PULL_ITEM)
            return pulled == PULL_END;
        if (!search_printed(finder, &finder->exact))
            return false;
    }
    return true;
}

static bool rank_as_printed(const struct job *job, struct caller *caller, const char *line,
                            struct big *position) {
    struct finder finder = {
        .error = &caller->error,
        .exact = {{BY_BYTES, .text = bytes_of(line)}, .printed = PRINTED_ABSENT}};
    if (!search_lists(&finder, search_as_printed, job, caller))
        return false;
    if (finder.exact.printed == PRINTED_TOO_AMBIGUOUS)
        return fail_input(finder.error, "the line can be cut into units in too many ways to try");
    if (finder.exact.printed == PRINTED_ABSENT)
        return fail(finder.error, PERMGEN_NOT_FOUND, "the job has no such line");
    big_copy(position, &finder.exact.printed_position);
    return true;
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
    return rank_with(rank_as_printed, job, line, position);
}
