#include "run/write.h"

#include "output/parts.h"
#include "run/pipeline.h"
#include "run/preflight.h"

#include <inttypes.h>

/* All that one write holds, in the order in which it comes to exist. */
struct writing {
    const struct job *job;
    struct caller *caller;
    struct budget budget;
    struct parts *parts;
    struct preflight preflight;
    double total_text_bytes; /* 0 if not known */
    struct pass pass;        /* the last one, which makes the lines */
    struct stretch stretch;  /* what is left of it to plan */
    size_t prompt_bytes;     /* unless 0, the most text in the next chunk */
};

/* ---- Before anything is written */

/* Shares out the memory, less what the preflight holds so far. */
static bool plan_budget(struct writing *writing) {
    const struct preflight *preflight = &writing->preflight;
    const struct selection *selection = &preflight->selection;
    const struct catalog *catalog = preflight->catalog;
    const size_t catalog_bytes = catalog ? catalog_memory(catalog) : 0;
    const size_t counter_bytes = catalog && selection_is_drawn(selection) && catalog->counter_bytes
                                     ? catalog->counter_bytes + catalog->rules->graph_bytes
                                     : 0;
    const struct held_memory held = {sample_bytes(&selection->sample) + catalog_bytes +
                                         preflight->split.lines.size,
                                     counter_bytes, selection_is_drawn(selection)};
    return budget_plan(&writing->budget, writing->job, held, &writing->caller->error);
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
static void measure_for_progress(struct writing *writing) {
    const struct job *job = writing->job;
    struct caller *caller = writing->caller;
    if (!caller->on_progress || !(job->pool || lists_are_at_rest(job)))
        return;
    struct preflight preflight;
    preflight_init(&preflight, job, caller);
    caller_begin_attempt(caller);
    if (preflight_measure(&preflight))
        writing->total_text_bytes = big_to_double(&preflight.sizes->text_bytes);
    caller_end_attempt(caller);
    preflight_free(&preflight);
    for (size_t i = 0; i < job->list_count; i++)
        list_allow_change(&job->lists[i]);
}

/* The exact size of a sample would mean finding each of its lines twice. */
static bool select_sample(struct writing *writing) {
    struct preflight *preflight = &writing->preflight;
    if (!preflight_select(preflight))
        return false;
    struct big lines;
    selection_lines(&preflight->selection, &lines);
    if (!big_is_zero(&lines))
        writing->total_text_bytes =
            big_to_double(&lines) * catalog_mean_line_bytes(preflight->catalog);
    return true;
}

static bool measure(struct writing *writing) {
    if (!preflight_measure(&writing->preflight))
        return false;
    writing->total_text_bytes = big_to_double(&writing->preflight.sizes->text_bytes);
    return true;
}

/* Output to a pipe starts at once, unless something needs the total first. */
static bool measure_if_needed(struct writing *writing) {
    const struct job *job = writing->job;
    const bool needs_size = job_is_split(job) ||
                            parts_only_sink(writing->parts)->output.is_regular ||
                            job->output.form == FORM_SINGLE_FRAME;
    if (!job_needs_total(job) && !needs_size) {
        measure_for_progress(writing);
        return preflight_select(&writing->preflight);
    }
    const bool is_prompt_sample =
        job->selection.is_sampled && !needs_size && job->output.form == FORM_TEXT;
    if (!(is_prompt_sample ? select_sample : measure)(writing))
        return false;
    preflight_notes(&writing->preflight);
    return plan_budget(writing); /* again, since a sample or a catalog takes memory */
}

/* ---- After a failure */

/* --rank knows no shuffle and no selection, so the message gives the positions that it lacks. */
static void say_how_to_find_reader(const struct writing *writing, const struct sink *sink) {
    const struct selection_rules *rules = &writing->job->selection;
    const struct range *range = &writing->preflight.selection.range;
    struct error *error = &writing->caller->error;
    char digits[BIG_TEXT_BYTES];
    sink_say_reader_is_behind(sink);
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

/* Text to a descriptor has no .part to resume, but --skip serves instead. */
static void say_how_to_go_on(const struct writing *writing) {
    const struct selection_rules *rules = &writing->job->selection;
    struct error *error = &writing->caller->error;
    const struct sink *sink = parts_only_sink(writing->parts);
    const enum cut_off cut_off = !sink || rules->is_sampled ? NOT_CUT_OFF : sink_cut_off(sink);
    if (cut_off == CUT_OFF_FROM_READER)
        say_how_to_find_reader(writing, sink);
    if (cut_off != CUT_OFF_IN_FILE)
        return;
    struct range rest = writing->preflight.selection.range;
    struct big written;
    char digits[BIG_TEXT_BYTES];
    big_set(&written, sink->index.totals.lines);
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

/* ---- Writing. One pipeline makes all of a stretch, so that no worker waits where a part ends. */

static void plan_first_part(struct writing *writing) {
    const struct stretch *stretch = &writing->stretch;
    struct big offset = stretch->offset;
    big_add_small(&offset, stretch->resumed_lines);
    planner_jump(writing->pass.planner, &offset);
    planner_limit(writing->pass.planner,
                  split_lines(&writing->preflight.split, stretch->first) - stretch->resumed_lines);
}

static enum pull next_chunk(void *self, struct chunk **chunk, struct error *error) {
    struct writing *writing = self;
    struct stretch *stretch = &writing->stretch;
    struct planner *planner = writing->pass.planner;
    if (planner_is_done(planner)) {
        big_add_small(&stretch->offset, split_lines(&writing->preflight.split, stretch->first));
        stretch->resumed_lines = 0;
        if (++stretch->first == stretch->end)
            return PULL_END;
        plan_first_part(writing);
    }
    if (writing->prompt_bytes) {
        planner_set_chunk_size(planner,
                               MIN(writing->prompt_bytes, writing->budget.output.chunk_size));
        writing->prompt_bytes = MIN(2 * writing->prompt_bytes, (size_t)CHUNK_MAX_BYTES);
    }
    const enum pull pulled = planner_next(planner, chunk, error);
    if (pulled == PULL_ITEM)
        (*chunk)->ends_part = planner_is_done(planner);
    return pulled;
}

static bool start_single_frame(const struct writing *writing) {
    const struct preflight *preflight = &writing->preflight;
    return writing->job->output.form != FORM_SINGLE_FRAME ||
           sink_start_single_frame(parts_only_sink(writing->parts),
                                   preflight_estimates_text(preflight)
                                       ? ZSTD_CONTENTSIZE_UNKNOWN
                                       : big_clamp(&preflight->sizes->text_bytes),
                                   writing->budget.single_frame_threads);
}

/* The pipeline is made before the file, so that the lack of a GPU leaves no trace on the disk. */
static bool write_stretch(struct writing *writing) {
    struct pipeline *pipeline =
        pipeline_new(&writing->budget, &writing->preflight.selection, writing->caller);
    enum pull pulled = pipeline && start_single_frame(writing)
                           ? parts_next_stretch(writing->parts, &writing->stretch)
                           : PULL_FAILED;
    if (pulled == PULL_ITEM) {
        plan_first_part(writing);
        if (!pipeline_run(pipeline, (struct chunk_source){next_chunk, writing},
                          (struct output_consumer){parts_take, writing->parts})) {
            say_how_to_go_on(writing);
            pulled = PULL_FAILED;
        }
    }
    pipeline_free(pipeline);
    return pulled != PULL_FAILED;
}

/* A split's parts end as they fill. An only output ends here, once the input has proved sound. */
static bool end_only_output(struct writing *writing, struct sink *sink) {
    const struct job *job = writing->job;
    /* The trailer needs the hash of all the words, and no earlier pass has worked it out. */
    if (job->output.form == FORM_FRAMES && !writing->preflight.has_read_input) {
        struct words_hash words;
        if (!pass_hash_words(&writing->pass, &words))
            return false;
        describe_job(&sink->trailer, job, &job->selection.range, words);
    }
    return preflight_conclude(&writing->preflight, &writing->pass, sink->index.totals.lines) &&
           parts_end_only_output(writing->parts);
}

static bool write_missing_parts(struct writing *writing) {
    const struct preflight *preflight = &writing->preflight;
    struct parts *parts = writing->parts;
    struct sink *only = parts_only_sink(parts);
    if (parts_are_complete(parts))
        return true;
    const bool is_prompt = only && writing->job->output.form == FORM_TEXT;
    /* Lines may be slow to find, so a reader's first chunks are small. */
    writing->prompt_bytes = is_prompt ? KIB : 0;
    bool going =
        check_space(preflight, parts_name(parts), parts_free_bytes(parts)) &&
        preflight_open_last_pass(preflight, &writing->pass, is_prompt ? PASS_PROMPTLY : PASS_ONCE,
                                 writing->budget.output.chunk_size);
    while (going && !parts_are_complete(parts))
        going = write_stretch(writing) && (!only || end_only_output(writing, only));
    return going;
}

bool write_job(const struct job *job, struct caller *caller, struct destination destination) {
    struct writing writing = {.job = job, .caller = caller};
    const struct preflight *preflight = &writing.preflight;
    preflight_init(&writing.preflight, job, caller);
    /* The quick checks come first, so that a usage error does not wait for a long list. */
    if (plan_budget(&writing))
        writing.parts = parts_new(job, caller, destination);
    const bool written =
        writing.parts && read_pool(&writing) && measure_if_needed(&writing) &&
        parts_survey(writing.parts,
                     (struct parts_layout){&preflight->split, &preflight->selection.range,
                                           preflight->words, writing.total_text_bytes}) &&
        write_missing_parts(&writing);
    if (written)
        parts_report(writing.parts);
    parts_free(writing.parts);
    pass_close(&writing.pass);
    preflight_free(&writing.preflight);
    return written;
}
