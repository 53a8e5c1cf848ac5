#include "api/write.h"

#include "pipeline/pipeline.h"
#include "preflight/memory.h"
#include "preflight/space.h"
#include "sink/description.h"
#include "sink/survey.h"

#include <inttypes.h>

/* All that one write holds, in the order in which it comes to exist. */
struct writing {
    const struct job *job;
    struct caller *caller;
    struct sink *sink;
    struct budget budget;
    struct preflight preflight;
    struct pipeline *pipeline;
    struct pass pass; /* the last one, which makes the lines */
};

static bool find_output(struct writing *writing, struct destination destination) {
    const struct job *job = writing->job;
    struct error *error = &writing->caller->error;
    const char *pattern = destination.name;
    const struct selection_rules *rules = &job->selection;
    char name[PATH_MAX];
    if (rules->is_sharded) {
        if (!number_name(pattern, rules->shard, rules->shards, name, error))
            return false;
        destination.name = name;
    }
    writing->sink = sink_new(job, writing->caller, destination, true);
    if (!writing->sink)
        return false;
    const bool is_atomic = writing->sink->output.type == OUTPUT_ATOMIC;
    if (job->file.resume && !is_atomic)
        return fail_usage(error, "--resume needs -o with the name of a regular file");
    if (rules->is_sharded && is_atomic && !strstr(pattern, "{n}"))
        return fail_usage(error, "--shard: the output's name must hold {n}, as in out-{n}.zst");
    /* Each shard is a run of its own, which must not stop the others for what it does not own. */
    struct error left_over = {0};
    if (rules->is_sharded && is_atomic &&
        !refuse_left_over_parts(pattern, rules->shards, &left_over))
        caller_note(writing->caller, true, "%s", left_over.message);
    return true;
}

static bool plan_budget(struct writing *writing) {
    return share_out_memory(&writing->budget, &writing->preflight);
}

/* A pool takes memory too, but how much is known only once it is read. */
static bool read_pool(struct writing *writing) {
    return !writing->job->pool ||
           (pass_read_pool(writing->job, writing->caller) && plan_budget(writing));
}

static bool lists_are_at_rest(const struct job *job) {
    for (size_t i = 0; i < job->list_count; i++)
        if (!list_is_at_rest(&job->lists[i]))
            return false;
    return true;
}

/* A progress bar is better with a total, if that is quick to find. Nothing else comes of this pass:
 * a fault in the input is met again later, after the lines that come before it. */
static void measure_for_progress(const struct writing *writing) {
    const struct job *job = writing->job;
    struct caller *caller = writing->caller;
    if (!caller->on_progress || !(job->pool || lists_are_at_rest(job)))
        return;
    struct preflight preflight;
    preflight_init(&preflight, job, caller);
    caller_begin_attempt(caller);
    if (preflight_measure(&preflight))
        writing->sink->total_text_bytes = big_to_double(&preflight.sizes->text_bytes);
    caller_end_attempt(caller);
    preflight_free(&preflight);
    for (size_t i = 0; i < job->list_count; i++)
        list_allow_change(&job->lists[i]);
}

/* Output to a pipe starts at once, unless something needs the total first. */
static bool measure_if_needed(struct writing *writing) {
    const struct job *job = writing->job;
    struct preflight *preflight = &writing->preflight;
    struct sink *sink = writing->sink;
    if (!sink->output.is_regular && job->output.form != FORM_SINGLE_FRAME &&
        !job_needs_total(job)) {
        measure_for_progress(writing);
        return preflight_select(preflight);
    }
    if (!preflight_measure(preflight))
        return false;
    preflight_notes(preflight);
    describe_job(&sink->trailer, job, &preflight->selection.range, preflight->words);
    sink->total_text_bytes = big_to_double(&preflight->sizes->text_bytes);
    return plan_budget(writing); /* again, since a sample or a catalog takes memory */
}

static bool check_room(const struct writing *writing) {
    const struct file_rules *file = &writing->job->file;
    const struct output *output = &writing->sink->output;
    return check_space(&writing->preflight, output->name,
                       output_free_bytes(output, file->replace || file->resume));
}

/* The output is opened last, so that a failure of the rest leaves no trace on the disk. */
static bool open_everything(struct writing *writing) {
    const enum output_form form = writing->job->output.form;
    const struct preflight *preflight = &writing->preflight;
    writing->pipeline = pipeline_new(&writing->budget, &preflight->selection, writing->caller);
    return writing->pipeline &&
           preflight_open_last_pass(preflight, &writing->pass,
                                    form == FORM_TEXT ? PASS_PROMPTLY : PASS_ONCE,
                                    writing->budget.output.chunk_size) &&
           (form != FORM_SINGLE_FRAME ||
            sink_start_single_frame(writing->sink,
                                    preflight_estimates_text(preflight)
                                        ? ZSTD_CONTENTSIZE_UNKNOWN
                                        : big_clamp(&preflight->sizes->text_bytes),
                                    writing->budget.single_frame_threads)) &&
           sink_open(writing->sink);
}

/* --rank knows no shuffle and no selection, so the message gives the positions that it lacks. */
static void say_how_to_find_reader(const struct writing *writing) {
    const struct selection_rules *rules = &writing->job->selection;
    const struct range *range = &writing->preflight.selection.range;
    struct error *error = &writing->caller->error;
    char digits[BIG_TEXT_BYTES];
    sink_say_reader_is_behind(writing->sink);
    if (rules->is_shuffled)
        error_append(error,
                     "add the number of lines that it has tried to %s, and start there with -s and "
                     "--seed=%" PRIu64,
                     big_format(&range->first, digits), rules->seed);
    else
        error_append(error, "take --rank of the last line that it tried, and start there with -s");
    if (rules->range.bounded || rules->is_sharded || (rules->limits_bytes && range->bounded)) {
        struct big end;
        big_add(&end, &range->first, &range->lines);
        error_append(error, "%s; this run was to end before position %s",
                     rules->is_sharded ? " in place of --shard" : "", big_format(&end, digits));
    }
}

/* Such text has no .part to resume, but --skip serves instead. */
static void say_how_to_go_on(const struct writing *writing) {
    const struct selection_rules *rules = &writing->job->selection;
    struct error *error = &writing->caller->error;
    const enum cut_off cut_off = rules->is_sampled ? NOT_CUT_OFF : sink_cut_off(writing->sink);
    if (cut_off == CUT_OFF_FROM_READER)
        say_how_to_find_reader(writing);
    if (cut_off != CUT_OFF_IN_FILE)
        return;
    struct range rest = writing->preflight.selection.range;
    struct big written;
    char digits[BIG_TEXT_BYTES];
    big_set(&written, writing->sink->index.totals.lines);
    big_add(&rest.first, &rest.first, &written);
    big_subtract(&rest.lines, &rest.lines, &written);
    error_append(error, "; to go on after the last whole line, use --skip=%s",
                 big_format(&rest.first, digits));
    if (rules->seed_was_drawn)
        error_append(error, " --seed=%" PRIu64, rules->seed);
    if (rules->range.bounded || rules->is_sharded || (rules->limits_bytes && rest.bounded))
        error_append(error, " --limit=%s%s", big_format(&rest.lines, digits),
                     rules->is_sharded ? " in place of --shard" : "");
}

static enum pull next_chunk(void *planner, struct chunk **chunk, struct error *error) {
    return planner_next(planner, chunk, error);
}

static bool generate(struct writing *writing) {
    const struct job *job = writing->job;
    struct sink *sink = writing->sink;
    struct pass *pass = &writing->pass;
    struct big resumed_lines;
    big_set(&resumed_lines, sink->index.totals.lines);
    planner_jump(pass->planner, &resumed_lines);
    if (!pipeline_run(writing->pipeline, (struct chunk_source){next_chunk, pass->planner},
                      (struct output_consumer){sink_take, sink})) {
        say_how_to_go_on(writing);
        return false;
    }

    /* The trailer needs the hash of all the words, and no earlier pass has worked it out. */
    if (job->output.form == FORM_FRAMES && !writing->preflight.has_read_input) {
        struct words_hash words;
        if (!pass_hash_words(pass, &words))
            return false;
        describe_job(&sink->trailer, job, &job->selection.range, words);
    }
    return preflight_conclude(&writing->preflight, pass, sink->index.totals.lines) &&
           sink_finish(sink);
}

static bool write_unless_finished(struct writing *writing) {
    struct sink *sink = writing->sink;
    bool finished = false;
    if (writing->job->file.resume &&
        !resume_find_finished(&sink->output, &sink->trailer, &finished, &writing->caller->error))
        return false;
    if (!finished)
        return check_room(writing) && open_everything(writing) && generate(writing);
    caller_note(writing->caller, false, "%s: is already complete", sink->output.name);
    const struct totals *totals = &sink->trailer.totals;
    report_figures(writing->caller, writing->job,
                   &(struct sink_figures){totals->lines, totals->text_bytes,
                                          .file_bytes = (uint64_t)sink->output.status.st_size});
    caller_set_text_figure(writing->caller, PERMGEN_PATH, sink->output.name);
    return true;
}

bool write_job(const struct job *job, struct caller *caller, struct destination destination) {
    struct writing writing = {.job = job, .caller = caller};
    preflight_init(&writing.preflight, job, caller);
    /* The quick checks come first, so that a usage error does not wait for a long list. */
    const bool written = find_output(&writing, destination) && plan_budget(&writing) &&
                         sink_add_lists(writing.sink) && sink_check_name(writing.sink) &&
                         read_pool(&writing) && measure_if_needed(&writing) &&
                         write_unless_finished(&writing);
    pipeline_free(writing.pipeline);
    sink_free(writing.sink);
    pass_close(&writing.pass);
    preflight_free(&writing.preflight);
    return written;
}
