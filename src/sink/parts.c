#include "sink/parts.h"

#include "sink/description.h"
#include "sink/survey.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_SYNCING = 16 };

/* While a pipeline runs, only its writer thread uses this. */
struct parts_sink {
    struct parts_setup setup;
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
    uint8_t state[]; /* of each part, before this run */
};

static struct error *error_of(const struct parts_sink *parts) {
    return &parts->setup.caller->error;
}

static void pass_part(struct parts_sink *parts) {
    big_add_small(&parts->offset, split_lines(parts->setup.split, parts->next++));
}

/* For the next part. */
static struct sink *new_sink(const struct parts_sink *parts) {
    const struct parts_setup *setup = &parts->setup;
    char name[PATH_MAX];
    if (!number_name(setup->pattern, parts->next + 1, setup->split->parts, name, error_of(parts)))
        return NULL;
    struct sink *sink =
        sink_new(setup->job, setup->caller, (struct destination){.name = name}, true);
    if (!sink)
        return NULL;
    struct range range;
    big_add(&range.first, &setup->range->first, &parts->offset);
    big_set(&range.lines, split_lines(setup->split, parts->next));
    describe_job(&sink->trailer, setup->job, &range, setup->words);
    sink->trailer.shard = parts->next + 1;
    sink->trailer.shards = setup->split->parts;
    sink->is_part = true;
    return sink;
}

/* ---- Before anything is written */

static bool survey_next_part(struct parts_sink *parts, struct sink *sink) {
    enum part_state state;
    if (!survey_part(&parts->survey, sink, &state))
        return false;
    parts->state[parts->next] = (uint8_t)state;
    if (state != PART_COMPLETE)
        return true;
    parts->complete++;
    parts->figures.lines += sink->trailer.totals.lines;
    parts->figures.text_bytes += sink->trailer.totals.text_bytes;
    parts->figures.file_bytes += (uint64_t)sink->output.status.st_size;
    return true;
}

static bool survey_all_parts(struct parts_sink *parts) {
    struct caller *caller = parts->setup.caller;
    const uint64_t count = parts->setup.split->parts;
    bool going = true;
    caller_begin_phase(caller, PERMGEN_SPLITTING, &parts->next, count);
    for (; going && parts->next < count; pass_part(parts)) {
        struct sink *sink = new_sink(parts);
        going = sink && survey_next_part(parts, sink) && stop_check(&caller->stop, &caller->error);
        sink_free(sink);
    }
    caller_end_phase(caller);
    parts->next = 0;
    big_set(&parts->offset, 0);
    return going;
}

struct parts_sink *parts_sink_new(const struct parts_setup *setup) {
    struct parts_sink *parts = calloc(1, sizeof *parts + setup->split->parts);
    if (!parts) {
        fail_memory(&setup->caller->error);
        return NULL;
    }
    parts->setup = *setup;
    survey_init(&parts->survey, setup->job);
    if (!survey_all_parts(parts) ||
        !refuse_left_over_parts(setup->pattern, setup->split->parts, error_of(parts))) {
        free(parts);
        return NULL;
    }
    return parts;
}

bool parts_are_complete(const struct parts_sink *parts) {
    return parts->complete == parts->setup.split->parts;
}

uint64_t parts_free_bytes(const struct parts_sink *parts) {
    return parts->survey.free_bytes;
}

/* ---- Writing */

void parts_begin(struct parts_sink *parts, double total_text_bytes) {
    parts->has_begun = true;
    caller_begin_work(parts->setup.caller, parts->figures.text_bytes, total_text_bytes);
}

static bool open_part(struct parts_sink *parts) {
    struct sink *sink = parts->sink = new_sink(parts);
    if (!sink)
        return false;
    sink->output.part.mode &= parts->survey.mode;
    sink->replaces = parts->survey.replaces;
    sink->resumes = parts->state[parts->next] == PART_BEGUN;
    sink->checkpoints.is_lazy = !parts->survey.has_old_files;
    sink->checkpoints.may_start_again = true;
    sink->earlier_text_bytes = parts->figures.text_bytes;
    return sink_open(sink);
}

/* One sync of the directory, after the last name, serves for all that are in it. */
static bool name_oldest_part(struct parts_sink *parts) {
    struct sink *sink = parts->syncing[0];
    const bool shares_directory = !strchr(strstr(parts->setup.pattern, "{n}"), '/');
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
static bool name_synced_parts(struct parts_sink *parts, size_t most_left) {
    size_t synced = 0; /* from the oldest on */
    for (size_t i = 0; i < parts->syncing_count; i++)
        synced += output_sync_in_background(&parts->syncing[i]->output) && synced == i;
    bool named = true;
    for (most_left = MIN(most_left, parts->syncing_count - synced);
         parts->syncing_count > most_left;)
        named &= name_oldest_part(parts);
    return named;
}

static bool part_is_full(const struct parts_sink *parts) {
    return parts->sink->index.totals.lines == split_lines(parts->setup.split, parts->next);
}

/* While there are old files, some journal must say that they are to be replaced. So if the next
 * part cannot be opened, this one keeps its journal, and does not get its name. */
static bool end_part(struct parts_sink *parts) {
    struct sink *full = parts->sink;
    if (!sink_end(full))
        return false;
    sink_add_figures(full, &parts->figures);
    parts->sink = NULL;
    pass_part(parts);
    const bool ends_stretch = parts->next == parts->stretch_end;
    const bool goes_on = ends_stretch || open_part(parts);
    if (goes_on || !parts->survey.has_old_files || !full->has_journal)
        parts->syncing[parts->syncing_count++] = full;
    else
        sink_free(full);
    return goes_on && (!ends_stretch || name_synced_parts(parts, 0));
}

enum pull parts_next_stretch(struct parts_sink *parts, struct stretch *stretch) {
    const uint64_t count = parts->setup.split->parts;
    for (;;) {
        while (parts->next < count && parts->state[parts->next] == PART_COMPLETE)
            pass_part(parts);
        if (parts->next == count)
            return PULL_END;
        parts->stretch_end = parts->next + 1;
        if (!open_part(parts))
            return PULL_FAILED;
        if (!part_is_full(parts))
            break;
        if (!end_part(parts)) /* it has no lines, or lacked only its ending */
            return PULL_FAILED;
    }
    while (parts->stretch_end < count && parts->state[parts->stretch_end] == PART_NEW)
        parts->stretch_end++;
    *stretch = (struct stretch){parts->next, parts->stretch_end, parts->sink->index.totals.lines,
                                parts->offset};
    return PULL_ITEM;
}

bool parts_take(void *self, const struct output_buffer *buffer, struct error *error) {
    struct parts_sink *parts = self;
    if (!sink_take(parts->sink, buffer, error))
        return false;
    if (part_is_full(parts) && !end_part(parts))
        return fail_with(error, error_of(parts));
    return name_synced_parts(parts, MOST_SYNCING - 1) || fail_with(error, error_of(parts));
}

/* ---- Ending */

void parts_report(struct parts_sink *parts) {
    const struct parts_setup *setup = &parts->setup;
    if (!parts->stretch_end)
        caller_note(setup->caller, false, "%s: every part is already complete", setup->pattern);
    report_figures(setup->caller, setup->job, &parts->figures);
    caller_set_figure(setup->caller, PERMGEN_PARTS, setup->split->parts);
    caller_set_text_figure(setup->caller, PERMGEN_PATH, setup->pattern);
}

void parts_sink_free(struct parts_sink *parts) {
    if (!parts)
        return;
    const struct job *job = parts->setup.job;
    struct error *error = error_of(parts);
    name_synced_parts(parts, 0);
    sink_free(parts->sink);
    if (error->status && parts->has_begun) {
        error_append(error, "; %" PRIu64 " of %" PRIu64 " parts are complete", parts->complete,
                     parts->setup.split->parts);
        if (job->output.form == FORM_FRAMES)
            say_how_to_resume(job, error);
    }
    free(parts);
}
