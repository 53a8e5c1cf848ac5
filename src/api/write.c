/* The main job: check everything that can be checked, and then run the pipeline into a sink. */
#include "job/describe.h"
#include "job/job.h"
#include "os/system.h"
#include "pipeline/pipeline.h"
#include "preflight/estimate.h"
#include "sink/sink.h"

#include <inttypes.h>
#include <stdio.h>

struct writing {
    permgen_job *job;
    enum format format;
    struct sink *sink;
    struct budget budget;
    struct preflight preflight;
    struct pass pass;
    struct gpu *gpu;
};

/* Replaces each {n} with the shard's number, padded so that names sort in order. */
static bool name_shard(permgen_job *job, const char *pattern, char name[PATH_MAX]) {
    const struct options *options = &job->options;
    const int digits = snprintf(NULL, 0, "%" PRIu64, options->shards);
    size_t size = 0;
    for (const char *mark; options->shards && size < PATH_MAX && (mark = strstr(pattern, "{n}"));
         pattern = mark + 3)
        size += (size_t)snprintf(name + size, PATH_MAX - size, "%.*s%0*" PRIu64,
                                 (int)(mark - pattern), pattern, digits, options->shard);
    if (size + strlen(pattern) >= PATH_MAX)
        return fail(&job->error, PERMGEN_FAILED, "the output's name is too long");
    snprintf(name + size, PATH_MAX - size, "%s", pattern);
    return true;
}

static bool choose_output(struct writing *writing, const char *pattern, int fd) {
    permgen_job *job = writing->job;
    const struct options *options = &job->options;
    char name[PATH_MAX];
    if (!options_format(options, fd < 0 ? pattern : NULL, &writing->format, &job->error) ||
        (writing->format == FORMAT_TEXT && !options_check_for_text(options, &job->error)) ||
        !name_shard(job, pattern, name))
        return false;
    const enum sink_form form = writing->format == FORMAT_TEXT ? SINK_TEXT
                                : options->single_frame        ? SINK_SINGLE_FRAME
                                                               : SINK_FRAMES;
    writing->sink = sink_new(job, form, name, fd);
    if (!writing->sink)
        return false;
    const bool is_atomic = writing->sink->output.type == OUTPUT_ATOMIC;
    if (options->resume && !is_atomic)
        return fail_usage(&job->error, "--resume needs -o with the name of a regular file");
    if (options->shards && is_atomic && !strstr(pattern, "{n}"))
        return fail_usage(&job->error,
                          "--shard: the output's name must hold {n}, as in out-{n}.zst");
    return true;
}

static bool spare_inputs(const struct writing *writing) {
    for (size_t i = 0; i < job_list_count(writing->job); i++) {
        const struct list *list = &job_lists(writing->job)[i];
        struct stat status;
        if (list_status(list, &status) && !sink_spares(writing->sink, &status, list->name))
            return false;
    }
    return true;
}

static bool plan_budget(struct writing *writing) {
    const struct sample *sample = &writing->preflight.selection.sample;
    return budget_plan(&writing->budget, &writing->job->options, writing->format,
                       sample->count * sample->limbs * sizeof *sample->values,
                       &writing->job->error);
}

/* The budget comes first too, so that a usage error does not wait for a long list. */
static bool preflight_input(struct writing *writing) {
    permgen_job *job = writing->job;
    struct sink *sink = writing->sink;
    struct preflight *preflight = &writing->preflight;
    const bool wanted =
        sink->output.is_regular || job->options.single_frame || preflight_is_needed(&job->options);
    if (!plan_budget(writing) || !spare_inputs(writing) || !sink_check_name(sink) ||
        !preflight_if(wanted, preflight, job) ||
        (preflight->selection.sample.count && !plan_budget(writing)))
        return false;
    if (preflight->sizes) {
        describe_job(&sink->trailer, job, &preflight->selection.range, preflight->words);
        sink->total_text_bytes = big_to_double(&preflight->sizes->text_bytes);
    }
    return true;
}

static bool check_room(const struct writing *writing) {
    const struct options *options = &writing->job->options;
    const struct output *output = &writing->sink->output;
    const uint64_t free_bytes = output_free_bytes(output, options->force || options->resume);
    return options->no_space_check || free_bytes == UINT64_MAX ||
           check_space(writing->job, &writing->preflight, writing->format, output->name,
                       free_bytes);
}

static bool open_everything(struct writing *writing) {
    permgen_job *job = writing->job;
    struct sink *sink = writing->sink;
    bool absent;
    if (job->options.backend == BACKEND_CUDA) {
        writing->gpu = gpu_open(job->options.max_blocks, &absent, &job->error);
        if (!writing->gpu)
            return false;
    }
    return pass_open(&writing->pass, job, sink->form == SINK_TEXT ? PASS_PROMPTLY : 0) &&
           pass_plan(&writing->pass, job, &writing->preflight.selection,
                     writing->budget.config.chunk_size) &&
           (sink->form != SINK_SINGLE_FRAME ||
            sink_start_single_frame(sink, big_clamp(&writing->preflight.sizes->text_bytes),
                                    writing->budget.single_frame_threads)) &&
           sink_open(sink, sink->form == SINK_FRAMES && sink->output.type == OUTPUT_ATOMIC);
}

static bool generate(struct writing *writing) {
    permgen_job *job = writing->job;
    struct sink *sink = writing->sink;
    struct pass *pass = &writing->pass;
    struct gpu *gpu = writing->gpu;
    struct big lines_done;
    big_set(&lines_done, sink->index.totals.lines);
    planner_jump(pass->planner, &lines_done);
    writing->gpu = NULL;
    if (!pipeline_run(job, &writing->budget, gpu, pass->planner,
                      (struct output_consumer){sink_take, sink}))
        return false;

    /* The trailer has a hash of all the words, as it would after a preflight. */
    if (sink->form == SINK_FRAMES && !writing->preflight.sizes) {
        if (!reader_drain(pass->reader, &job->error))
            return false;
        describe_job(&sink->trailer, job, &job->options.range, reader_hash(pass->reader));
    }
    return preflight_conclude(&writing->preflight, job, pass, sink->index.totals.lines) &&
           sink_finish(sink);
}

static bool write_unless_finished(struct writing *writing) {
    permgen_job *job = writing->job;
    struct sink *sink = writing->sink;
    bool finished = false;
    if (job->options.resume &&
        !resume_find_finished(&sink->output, &sink->trailer, &finished, &job->error))
        return false;
    if (!finished)
        return check_room(writing) && open_everything(writing) && generate(writing);
    job_note(job, false, "%s: is already complete", sink->output.name);
    sink_report(sink, &sink->trailer.totals, (uint64_t)sink->output.status.st_size);
    return true;
}

static permgen_status write_to(permgen_job *job, const char *name, int fd) {
    struct writing writing = {.job = job};
    struct write_signals signals;
    write_signals_block(&signals);
    if (job_prepare(job) && choose_output(&writing, name, fd) && preflight_input(&writing))
        write_unless_finished(&writing);
    gpu_close(writing.gpu);
    sink_free(writing.sink);
    pass_close(&writing.pass);
    preflight_free(&writing.preflight);
    write_signals_restore(&signals);
    return job_end(job);
}

permgen_status permgen_write_file(permgen_job *job, const char *path) {
    return write_to(job, path, -1);
}

permgen_status permgen_write_fd(permgen_job *job, int fd, const char *name) {
    /* A negative descriptor must fail as one, and not turn its name into a path. */
    return write_to(job, name, fd < 0 ? INT_MAX : fd);
}
