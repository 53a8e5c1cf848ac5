#include "run/pipeline.h"

#include "run/system.h"

#include <stdio.h>
#include <stdlib.h>

/* `auto` starts the GPU once each worker has this much text to hash: over half a second's worth,
 * which is what it takes to repay starting and stopping CUDA. */
#define AUTO_GPU_TEXT_A_WORKER ((uint64_t)3 << 30)

struct thread {
    pthread_t id;
    bool started;
};

struct crew_member {
    struct thread thread;
    struct pipeline *pipeline;
    struct worker worker;
};

struct pipeline {
    permgen_job *job;
    const struct budget *budget;
    struct load_sink sink;
    struct orders orders;
    struct conveyor conveyor;
    struct shape_cache shapes;
    struct thread writer, summer;

    /* The summer's own, until it has been joined. */
    struct gpu *gpu;
    uint64_t launches;
    struct error gpu_error;
    struct chunk *batch[SUMMER_BATCH_CHUNKS];

    struct crew_member crew[];
};

static bool start(struct pipeline *pipeline, struct thread *thread, void *(*run)(void *),
                  void *argument) {
    struct error error = {0};
    thread->started = thread_start(&thread->id, run, argument, &error);
    if (!thread->started)
        conveyor_fail(&pipeline->conveyor, &error);
    return thread->started;
}

static void join(const struct thread *thread) {
    if (thread->started)
        pthread_join(thread->id, NULL);
}

static bool fill(struct crew_member *member, struct ticket *ticket, struct error *error) {
    struct conveyor *conveyor = &member->pipeline->conveyor;
    for (const struct chunk *chunk = ticket->chunks; chunk;) {
        if (*conveyor->stop)
            return fail_cancelled(error);
        const enum fit fit = worker_add(&member->worker, chunk, &ticket->load, error);
        if (fit == FIT_ADDED)
            chunk = chunk->next;
        else if (fit == FIT_FAILED || !conveyor_drain(conveyor, ticket))
            return fail_cancelled(error); /* the first error stands */
    }
    return true;
}

static void *run_worker(void *argument) {
    struct crew_member *member = argument;
    struct conveyor *conveyor = &member->pipeline->conveyor;
    struct error error = {0};
    for (struct ticket *ticket; (ticket = conveyor_claim(conveyor));) {
        if (fill(member, ticket, &error))
            conveyor_deliver(conveyor, ticket);
        else
            conveyor_fail(conveyor, &error);
    }
    worker_leave_gpu(&member->worker);
    return NULL;
}

static void *run_writer(void *argument) {
    struct pipeline *pipeline = argument;
    struct error error = {0};
    for (const struct load *load; (load = conveyor_collect(&pipeline->conveyor));) {
        if (pipeline->job->stop ? fail_cancelled(&error)
                                : pipeline->sink.take(pipeline->sink.self, load, &error))
            conveyor_written(&pipeline->conveyor);
        else
            conveyor_fail(&pipeline->conveyor, &error);
    }
    return NULL;
}

static bool sum_batches(struct pipeline *pipeline, struct gpu_summer *summer) {
    struct chunk **batch = pipeline->batch;
    size_t count;
    while ((count = conveyor_take_to_sum(&pipeline->conveyor, batch, SUMMER_BATCH_CHUNKS))) {
        size_t wanted = 0;
        for (size_t i = 0; i < count; i++)
            if (direct_is_worth_trying(batch[i]))
                batch[wanted++] = batch[i];
        if (!gpu_checksums(summer, batch, wanted, &pipeline->gpu_error))
            return false;
        conveyor_summed(&pipeline->conveyor, count);
    }
    return true;
}

static void close_gpu(struct pipeline *pipeline) {
    if (pipeline->gpu)
        pipeline->launches = gpu_launch_count(pipeline->gpu);
    gpu_close(pipeline->gpu);
    pipeline->gpu = NULL;
}

/* With `auto`, the workers go on by themselves until the GPU is ready, and again if it fails. */
static void *run_summer(void *argument) {
    struct pipeline *pipeline = argument;
    const bool is_required = pipeline->gpu != NULL;
    struct error *error = &pipeline->gpu_error;
    bool absent = false;
    if (!is_required)
        pipeline->gpu = gpu_open(pipeline->job->options.max_blocks, &absent, error);
    struct gpu_summer *summer = pipeline->gpu ? gpu_summer_new(pipeline->gpu, error) : NULL;
    if (summer && !is_required)
        conveyor_set_summer(&pipeline->conveyor, true);

    if (!summer || !sum_batches(pipeline, summer)) {
        if (is_required)
            conveyor_fail(&pipeline->conveyor, error);
        else if (summer)
            conveyor_set_summer(&pipeline->conveyor, false);
    }
    gpu_summer_free(summer);
    if (!is_required) /* this takes a while, and the disk is still busy */
        close_gpu(pipeline);
    if (absent || is_required)
        error_clear(error);
    return NULL;
}

static bool start_threads(struct pipeline *pipeline) {
    if (pipeline->gpu && pipeline->budget->wants_summer) {
        conveyor_set_summer(&pipeline->conveyor, true);
        if (!start(pipeline, &pipeline->summer, run_summer, pipeline))
            return false;
    }
    return start(pipeline, &pipeline->writer, run_writer, pipeline);
}

/* Workers start as the first chunks come, so that a small job starts few. */
static void plan(struct pipeline *pipeline, struct planner *planner, struct error *error) {
    const struct budget *budget = pipeline->budget;
    uint64_t text_to_sum = 0;
    struct chunk *chunk;
    for (size_t count = 0; planner_next(planner, &chunk, error) == PULL_ITEM; count++) {
        text_to_sum += direct_is_worth_trying(chunk) ? chunk->text_bytes : 0;
        struct crew_member *member = count < budget->workers ? &pipeline->crew[count] : NULL;
        if (member)
            start(pipeline, &member->thread, run_worker, member);
        if (budget->wants_summer && !pipeline->summer.started &&
            text_to_sum >= AUTO_GPU_TEXT_A_WORKER * budget->workers)
            start(pipeline, &pipeline->summer, run_summer, pipeline);
        if (!conveyor_push(&pipeline->conveyor, chunk))
            return;
    }
}

static void report_backend(const struct pipeline *pipeline) {
    permgen_job *job = pipeline->job;
    const uint64_t launches = pipeline->launches;
    job_set_figure(job, PERMGEN_LAUNCHES, launches);
    snprintf(job->figure[PERMGEN_BACKEND], sizeof *job->figure, "%s",
             launches || pipeline->orders.gpu ? "cuda" : "cpu");
    if (pipeline->gpu_error.status)
        job_note(job, false, "%s; went on with the CPU", pipeline->gpu_error.message);
}

static bool run(struct pipeline *pipeline, struct planner *planner) {
    struct error input_error = {0};
    if (start_threads(pipeline))
        plan(pipeline, planner, &input_error);
    conveyor_close(&pipeline->conveyor);
    join(&pipeline->summer);
    for (size_t i = 0; i < pipeline->budget->workers; i++)
        join(&pipeline->crew[i].thread);
    join(&pipeline->writer);

    close_gpu(pipeline);
    report_backend(pipeline);
    const struct error *error =
        pipeline->conveyor.failed ? &pipeline->conveyor.error : &input_error;
    return !error->status || fail_with(&pipeline->job->error, error);
}

bool pipeline_run(permgen_job *job, const struct budget *budget, struct gpu *gpu,
                  struct planner *planner, struct load_sink sink) {
    struct pipeline *pipeline =
        calloc(1, sizeof *pipeline + budget->workers * sizeof *pipeline->crew);
    if (!pipeline) {
        gpu_close(gpu);
        return fail_memory(&job->error);
    }
    pipeline->job = job;
    pipeline->budget = budget;
    pipeline->sink = sink;
    pipeline->orders = budget->orders;
    pipeline->orders.gpu = pipeline->gpu = gpu;
    pipeline->orders.shapes = &pipeline->shapes;
    shape_cache_init(&pipeline->shapes, budget->shape_cache_bytes);
    for (size_t i = 0; i < budget->workers; i++) {
        pipeline->crew[i].pipeline = pipeline;
        worker_init(&pipeline->crew[i].worker, &pipeline->orders);
    }

    const bool done = conveyor_init(&pipeline->conveyor, budget->limits, &job->stop)
                          ? run(pipeline, planner)
                          : fail_memory(&job->error);

    close_gpu(pipeline);
    for (size_t i = 0; i < budget->workers; i++)
        worker_destroy(&pipeline->crew[i].worker);
    conveyor_destroy(&pipeline->conveyor);
    shape_cache_destroy(&pipeline->shapes);
    free(pipeline);
    return done;
}
