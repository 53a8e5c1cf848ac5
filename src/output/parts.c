#include "output/parts.h"

#include "output/description.h"
#include "output/survey.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_SYNCING = 16 };

/* While a pipeline runs, only its writer thread uses this. */
struct parts {
    const struct job *job;
    struct caller *caller;
    const char *pattern; /* of the names, with {n} for a split or a shard */
    struct sink *only;   /* NULL for a split */
    struct parts_layout layout;
    uint64_t count;
    struct survey survey;

    uint64_t next, stretch_end; /* the part in hand, or else the one to come */
    struct big offset;          /* of that part */
    struct sink *sink;          /* of that part, or NULL */
    struct sink *syncing[MOST_SYNCING];
    size_t syncing_count;

    /* Of the parts that are full, and of those among them that have their names. */
    struct sink_figures figures;
    uint64_t complete;
    bool has_begun;
    uint8_t *state; /* of each part, before this run */
};

static struct error *error_of(const struct parts *parts) {
    return &parts->caller->error;
}

static void go_to_next_part(struct parts *parts) {
    big_add_small(&parts->offset, split_lines(parts->layout.split, parts->next++));
}

/* For the next part. */
static struct sink *new_sink(const struct parts *parts) {
    char name[PATH_MAX];
    if (!number_name(parts->pattern, parts->next + 1, parts->count, name, error_of(parts)))
        return NULL;
    struct sink *sink =
        sink_new(parts->job, parts->caller, (struct destination){.name = name}, true);
    if (!sink)
        return NULL;
    struct range range;
    big_add(&range.first, &parts->layout.range->first, &parts->offset);
    big_set(&range.lines, split_lines(parts->layout.split, parts->next));
    describe_job(&sink->trailer, parts->job, &range, parts->layout.words);
    sink->trailer.shard = parts->next + 1;
    sink->trailer.shards = parts->count;
    return sink;
}

/* ---- Before anything is written */

static bool examine_only_output(struct parts *parts, struct destination destination) {
    const struct selection_rules *rules = &parts->job->selection;
    struct error *error = error_of(parts), left_over = {0};
    char name[PATH_MAX];
    if (rules->is_sharded) {
        if (!number_name(parts->pattern, rules->shard, rules->shards, name, error))
            return false;
        destination.name = name;
    }
    parts->only = sink_new(parts->job, parts->caller, destination, true);
    if (!parts->only)
        return false;
    const bool is_atomic = parts->only->output.type == OUTPUT_ATOMIC;
    if (parts->job->file.resume && !is_atomic)
        return fail_usage(error, "--resume needs -o with the name of a regular file");
    if (rules->is_sharded && is_atomic && !strstr(parts->pattern, "{n}"))
        return fail_usage(error, "--shard: the output's name must hold {n}, as in out-{n}.zst");
    /* Each shard is a run of its own, which must not stop the others for what it does not own. */
    if (rules->is_sharded && is_atomic &&
        !refuse_left_over_parts(parts->pattern, rules->shards, &left_over))
        caller_note(parts->caller, true, "%s", left_over.message);
    return sink_add_lists(parts->only) && sink_check_name(parts->only);
}

static bool check_pattern(struct parts *parts, struct destination destination) {
    return (!destination.is_descriptor && strstr(parts->pattern, "{n}")) ||
           fail_usage(error_of(parts),
                      "--split-%s needs -o with a name that holds {n}, as in out-{n}.zst",
                      parts->job->split.lines ? "lines" : "bytes");
}

struct parts *parts_new(const struct job *job, struct caller *caller,
                        struct destination destination) {
    struct parts *parts = malloc(sizeof *parts);
    if (!parts) {
        fail_memory(&caller->error);
        return NULL;
    }
    *parts = (struct parts){job, caller, .pattern = destination.name};
    survey_init(&parts->survey, job);
    if ((job_is_split(job) ? check_pattern : examine_only_output)(parts, destination))
        return parts;
    parts_free(parts);
    return NULL;
}

struct sink *parts_only_sink(const struct parts *parts) {
    return parts->only;
}

const char *parts_name(const struct parts *parts) {
    return parts->only ? parts->only->output.name : parts->pattern;
}

static void count_as_complete(struct parts *parts, const struct sink *sink) {
    parts->complete++;
    parts->figures.lines += sink->trailer.totals.lines;
    parts->figures.text_bytes += sink->trailer.totals.text_bytes;
    parts->figures.file_bytes += (uint64_t)sink->output.status.st_size;
}

static bool survey_only_output(struct parts *parts) {
    const struct file_rules *file = &parts->job->file;
    struct sink *sink = parts->only;
    bool is_complete = false;
    describe_job(&sink->trailer, parts->job, parts->layout.range, parts->layout.words);
    if (file->resume &&
        !resume_find_finished(&sink->output, &sink->trailer, &is_complete, error_of(parts)))
        return false;
    if (is_complete)
        count_as_complete(parts, sink);
    parts->survey.free_bytes = output_free_bytes(&sink->output, file->replace || file->resume);
    return true;
}

static bool survey_next_part(struct parts *parts, struct sink *sink) {
    enum part_state state;
    if (!survey_part(&parts->survey, sink, &state))
        return false;
    parts->state[parts->next] = (uint8_t)state;
    if (state == PART_COMPLETE)
        count_as_complete(parts, sink);
    return true;
}

static bool survey_all_parts(struct parts *parts) {
    struct caller *caller = parts->caller;
    bool going = true;
    caller_begin_phase(caller, PERMGEN_SPLITTING, &parts->next, parts->count);
    for (; going && parts->next < parts->count; go_to_next_part(parts)) {
        struct sink *sink = new_sink(parts);
        going = sink && survey_next_part(parts, sink) && stop_check(&caller->stop, &caller->error);
        sink_free(sink);
    }
    caller_end_phase(caller);
    parts->next = 0;
    big_set(&parts->offset, 0);
    return going;
}

bool parts_survey(struct parts *parts, struct parts_layout layout) {
    parts->layout = layout;
    parts->count = MAX(layout.split->parts, 1);
    parts->state = calloc(parts->count, sizeof *parts->state);
    if (!parts->state)
        return fail_memory(error_of(parts));
    return parts->only ? survey_only_output(parts)
                       : survey_all_parts(parts) &&
                             refuse_left_over_parts(parts->pattern, parts->count, error_of(parts));
}

bool parts_are_complete(const struct parts *parts) {
    return parts->complete == parts->count;
}

uint64_t parts_free_bytes(const struct parts *parts) {
    return parts->survey.free_bytes;
}

/* ---- Writing */

static bool open_part(struct parts *parts) {
    if (parts->only)
        return sink_open(parts->sink = parts->only);
    struct sink *sink = parts->sink = new_sink(parts);
    if (!sink)
        return false;
    sink->output.unfinished.mode &= parts->survey.mode;
    sink->replaces = parts->survey.replaces;
    sink->resumes = parts->state[parts->next] == PART_BEGUN;
    sink->checkpoints.is_lazy = !parts->survey.has_old_files;
    sink->checkpoints.may_start_again = true;
    sink->earlier_lines = parts->figures.lines;
    sink->earlier_text_bytes = parts->figures.text_bytes;
    return sink_open(sink);
}

/* One sync of the directory, after the last name, serves for all that are in it. */
static bool name_oldest_part(struct parts *parts) {
    struct sink *sink = parts->syncing[0];
    const bool shares_directory = !strchr(strstr(parts->pattern, "{n}"), '/');
    const bool is_last = parts->syncing_count == 1 && !parts->sink;
    const bool named =
        output_commit(&sink->output, sink->replaces, error_of(parts)) &&
        ((shares_directory && !is_last) || output_sync_directory(&sink->output, error_of(parts)));
    parts->complete += named;
    sink_free(sink);
    memmove(parts->syncing, parts->syncing + 1, --parts->syncing_count * sizeof(void *));
    return named;
}

/* Names the oldest parts whose syncs are done, and waits for more of them until at most `most_left`
 * have no name. */
static bool name_synced_parts(struct parts *parts, size_t most_left) {
    size_t synced = 0; /* from the oldest on */
    for (size_t i = 0; i < parts->syncing_count; i++)
        synced += output_sync_in_background(&parts->syncing[i]->output) && synced == i;
    bool named = true;
    for (most_left = MIN(most_left, parts->syncing_count - synced);
         parts->syncing_count > most_left;)
        named &= name_oldest_part(parts);
    return named;
}

static bool part_is_full(const struct parts *parts) {
    return parts->sink->index.totals.lines == split_lines(parts->layout.split, parts->next);
}

/* While there are old files, some journal must say that they are to be replaced. So if the next
 * part cannot be opened, this one keeps its journal, and does not get its name. */
static bool end_part(struct parts *parts) {
    struct sink *full = parts->sink;
    if (!sink_end(full))
        return false;
    sink_add_figures(full, &parts->figures);
    parts->sink = NULL;
    go_to_next_part(parts);
    const bool ends_stretch = parts->next == parts->stretch_end;
    const bool goes_on = ends_stretch || open_part(parts);
    if (goes_on || !parts->survey.has_old_files || !full->has_journal)
        parts->syncing[parts->syncing_count++] = full;
    else
        sink_free(full);
    return goes_on && (!ends_stretch || name_synced_parts(parts, 0));
}

enum pull parts_next_stretch(struct parts *parts, struct stretch *stretch) {
    for (;;) {
        while (parts->next < parts->count && parts->state[parts->next] == PART_COMPLETE)
            go_to_next_part(parts);
        if (parts->next == parts->count)
            return PULL_END;
        parts->stretch_end = parts->next + 1;
        const bool is_first = !parts->has_begun;
        parts->has_begun = true;
        if (!open_part(parts))
            return PULL_FAILED;
        if (is_first)
            caller_begin_work(parts->caller,
                              parts->figures.text_bytes + parts->sink->index.totals.text_bytes,
                              parts->layout.total_text_bytes);
        if (!part_is_full(parts))
            break;
        if (!end_part(parts)) /* it has no lines, or lacked only its ending */
            return PULL_FAILED;
    }
    while (parts->stretch_end < parts->count && parts->state[parts->stretch_end] == PART_NEW)
        parts->stretch_end++;
    *stretch = (struct stretch){parts->next, parts->stretch_end, parts->sink->index.totals.lines,
                                parts->offset};
    return PULL_ITEM;
}

bool parts_take(void *self, const struct output_buffer *buffer, struct error *error) {
    struct parts *parts = self;
    if (!sink_take(parts->sink, buffer, error))
        return false;
    if (part_is_full(parts) && !end_part(parts))
        return fail_with(error, error_of(parts));
    return name_synced_parts(parts, MOST_SYNCING - 1) || fail_with(error, error_of(parts));
}

/* ---- Ending */

bool parts_end_only_output(struct parts *parts) {
    if (!sink_finish(parts->only))
        return false;
    sink_add_figures(parts->only, &parts->figures);
    parts->complete++;
    return true;
}

void parts_report(struct parts *parts) {
    if (!parts->has_begun)
        caller_note(parts->caller, false, "%s: %s already complete", parts_name(parts),
                    parts->only ? "is" : "every part is");
    report_figures(parts->caller, parts->job, &parts->figures);
    if (!parts->only)
        caller_set_figure(parts->caller, PERMGEN_PARTS, parts->count);
    if (!parts->only || parts->only->output.type == OUTPUT_ATOMIC)
        caller_set_text_figure(parts->caller, PERMGEN_PATH, parts_name(parts));
}

static void say_how_to_resume(const struct job *job, struct error *error) {
    error_append(error, ": to go on, run the same command with ");
    if (job->selection.seed_was_drawn)
        error_append(error, "--seed=%" PRIu64 " and ", job->selection.seed);
    error_append(error, "--resume%s", job->file.replace ? " in place of -f" : "");
}

void parts_free(struct parts *parts) {
    if (!parts)
        return;
    struct error *error = error_of(parts);
    name_synced_parts(parts, 0);
    if (parts->only && parts->only->is_open && sink_keeps_unfinished(parts->only)) {
        error_append(error, "; %s is kept", parts->only->output.unfinished.name);
        say_how_to_resume(parts->job, error);
    }
    sink_free(parts->only ? parts->only : parts->sink);
    if (!parts->only && error->status && parts->has_begun) {
        error_append(error, "; %" PRIu64 " of %" PRIu64 " parts are complete", parts->complete,
                     parts->count);
        if (parts->job->output.form == FORM_FRAMES)
            say_how_to_resume(parts->job, error);
    }
    free(parts->state);
    free(parts);
}
