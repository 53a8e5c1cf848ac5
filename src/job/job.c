#include "job/job.h"

#include "input/units.h"

#include <stdlib.h>

static bool refuse_argument(permgen_job *job, const char *option, enum line_fault fault) {
    return fault == FAULT_NONE ||
           fail_usage(&job->error, "--%s: %s", option,
                      fault == FAULT_TOO_LONG ? "is over 1,024 units or 4,096 bytes"
                                              : "is not valid UTF-8 (see --bytes)");
}

bool job_split_argument(permgen_job *job, const char *option, const char *text,
                        struct phrase *phrase) {
    if (strlen(text) > LINE_PART_MAX_BYTES)
        return refuse_argument(job, option, FAULT_TOO_LONG);
    struct splitter *splitter = malloc(sizeof *splitter);
    if (!splitter)
        return fail_memory(&job->error);
    const struct split split =
        units_to_phrase(splitter, &job->input_rules, line_of(bytes_of(text)), phrase);
    free(splitter);
    return refuse_argument(job, option, split.fault);
}

/* Checks the value of an option as text, and copies its normal form to `normal`, unless NULL. */
static bool check_argument(permgen_job *job, const char *option, const char *text, uint8_t *normal,
                           size_t *size) {
    struct splitter *splitter = malloc(sizeof *splitter);
    if (!splitter)
        return fail_memory(&job->error);
    struct bytes result;
    const enum line_fault fault =
        units_normalise(splitter, &job->input_rules, line_of(bytes_of(text)), &result);
    if (!fault && normal)
        *size = (size_t)(put_bytes(normal, result) - normal);
    free(splitter);
    return refuse_argument(job, option, fault);
}

static bool prepare_input(permgen_job *job) {
    const struct options *options = &job->options;
    struct input_rules *rules = &job->input_rules;
    *rules = options->input;
    rules->encoding = options->encoding;
    rules->separator.data = job->separator;
    rules->tokens = rules->tokens || options->separator;
    return !options->separator || check_argument(job, "separator", options->separator,
                                                 job->separator, &rules->separator.size);
}

static bool prepare_lines(permgen_job *job) {
    const struct options *options = &job->options;
    struct line_rules *rules = &job->line_rules;
    *rules = (struct line_rules){options->take_min, options->take_max,
                                 bytes_of(job->input_rules.tokens ? " " : ""), &job->starts_with};
    if (options->join)
        rules->join = bytes_of(options->join);
    else if (options->separator)
        rules->join = job->input_rules.separator;
    if (rules->join.size > JOIN_MAX_BYTES)
        return fail_usage(&job->error, "--separator: over 256 bytes, so --join must be given");

    job->starts_with.units = 0;
    return (!options->join || check_argument(job, "join", options->join, NULL, NULL)) &&
           (!options->starts_with ||
            job_split_argument(job, "starts-with", options->starts_with, &job->starts_with));
}

/* A list's blank lines are passed over, but a word that was asked for by itself is a mistake. */
static bool check_words(permgen_job *job) {
    for (size_t i = 0; i < job_list_count(job); i++) {
        struct list *list = &job_lists(job)[i];
        size_t blanks = 0;
        while (blanks < list->contents.size && is_blank(list->contents.data[blanks]))
            blanks++;
        if (list->type == LIST_WORD && blanks == list->contents.size && !job->input_rules.verbatim)
            return fail_usage(&job->error, "--word: has only blanks (see --verbatim)");
        list->seen = false; /* a file may change between calls, but not within one */
    }
    return true;
}

bool job_prepare(permgen_job *job) {
    job_begin(job);
    job->seed = job->options.seed;
    job->seed_drawn = false;
    return options_check(&job->options, &job->error) && prepare_input(job) && prepare_lines(job) &&
           check_words(job) && (!job->stop || fail_cancelled(&job->error));
}
