#include "pipeline/pipeline.h"

#include "os/system.h"

#include <stdio.h>
#include <stdlib.h>

/* `auto` starts the GPU once each worker has this much text to hash: over half a second's worth,
 * which is what it takes to repay starting and stopping CUDA. */
#define AUTO_GPU_TEXT_A_WORKER ((uint64_t)3 << 30)

struct thread {
    pthread_t id;
    bool started;
};

struct worker_thread {
    struct thread thread;
    struct pipeline *pipeline;
    struct worker worker;
};

struct pipeline {
    permgen_job *job;
    const struct budget *budget;
    struct output_consumer sink;
    struct worker_config config;
    struct work_queue queue;
    struct stamp_cache stamps;
    struct thread writer, hasher;

    /* The hasher's own, until it has been joined. */
    struct gpu *gpu;
    uint64_t launches;
    struct error gpu_error;
    struct chunk *batch[HASHER_BATCH_CHUNKS];

    struct worker_thread workers[];
};

static bool start(struct pipeline *pipeline, struct thread *thread, void *(*run)(void *),
                  void *argument) {
    struct error error = {0};
    thread->started = thread_start(&thread->id, run, argument, &error);
    if (!thread->started)
        queue_fail(&pipeline->queue, &error);
    return thread->started;
}

static void join(const struct thread *thread) {
    if (thread->started)
        pthread_join(thread->id, NULL);
}

static bool fill(struct worker_thread *member, struct task *task, struct error *error) {
    struct work_queue *queue = &member->pipeline->queue;
    for (const struct chunk *chunk = task->chunks; chunk;) {
        if (*queue->stop)
            return fail_cancelled(error);
        const enum fit fit = worker_add(&member->worker, chunk, &task->buffer, error);
        if (fit == FIT_ADDED)
            chunk = chunk->next;
        else if (fit == FIT_FAILED || !queue_drain(queue, task))
            return fail_cancelled(error); /* the first error stands */
    }
    return true;
}

static void *run_worker(void *argument) {
    struct worker_thread *member = argument;
    struct work_queue *queue = &member->pipeline->queue;
    struct error error = {0};
    for (struct task *task; (task = queue_claim(queue));) {
        if (fill(member, task, &error))
            queue_deliver(queue, task);
        else
            queue_fail(queue, &error);
    }
    worker_leave_gpu(&member->worker);
    return NULL;
}

static void *run_writer(void *argument) {
    struct pipeline *pipeline = argument;
    struct error error = {0};
    for (const struct output_buffer *buffer; (buffer = queue_collect(&pipeline->queue));) {
        if (pipeline->job->stop ? fail_cancelled(&error)
                                : pipeline->sink.take(pipeline->sink.self, buffer, &error))
            queue_written(&pipeline->queue);
        else
            queue_fail(&pipeline->queue, &error);
    }
    return NULL;
}

static bool sum_batches(struct pipeline *pipeline, struct gpu_hasher *hasher) {
    struct chunk **batch = pipeline->batch;
    size_t count;
    while ((count = queue_take_to_hash(&pipeline->queue, batch, HASHER_BATCH_CHUNKS))) {
        size_t wanted = 0;
        for (size_t i = 0; i < count; i++)
            if (direct_is_worth_trying(batch[i]))
                batch[wanted++] = batch[i];
        if (!gpu_checksums(hasher, batch, wanted, &pipeline->gpu_error))
            return false;
        queue_hashed(&pipeline->queue, count);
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
static void *run_hasher(void *argument) {
    struct pipeline *pipeline = argument;
    const bool is_required = pipeline->gpu != NULL;
    struct error *error = &pipeline->gpu_error;
    bool absent = false;
    if (!is_required)
        pipeline->gpu = gpu_open(pipeline->job->options.max_blocks, &absent, error);
    struct gpu_hasher *hasher = pipeline->gpu ? gpu_hasher_new(pipeline->gpu, error) : NULL;
    if (hasher && !is_required)
        queue_set_hasher(&pipeline->queue, true);

    if (!hasher || !sum_batches(pipeline, hasher)) {
        if (is_required)
            queue_fail(&pipeline->queue, error);
        else if (hasher)
            queue_set_hasher(&pipeline->queue, false);
    }
    gpu_hasher_free(hasher);
    if (!is_required) /* this takes a while, and the disk is still busy */
        close_gpu(pipeline);
    if (absent || is_required)
        error_clear(error);
    return NULL;
}

static bool start_threads(struct pipeline *pipeline) {
    if (pipeline->gpu && pipeline->budget->wants_hasher) {
        queue_set_hasher(&pipeline->queue, true);
        if (!start(pipeline, &pipeline->hasher, run_hasher, pipeline))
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
        struct worker_thread *member = count < budget->workers ? &pipeline->workers[count] : NULL;
        if (member)
            start(pipeline, &member->thread, run_worker, member);
        if (budget->wants_hasher && !pipeline->hasher.started &&
            text_to_sum >= AUTO_GPU_TEXT_A_WORKER * budget->workers)
            start(pipeline, &pipeline->hasher, run_hasher, pipeline);
        if (!queue_push(&pipeline->queue, chunk))
            return;
    }
}

static void report_backend(const struct pipeline *pipeline) {
    permgen_job *job = pipeline->job;
    const uint64_t launches = pipeline->launches;
    job_set_figure(job, PERMGEN_LAUNCHES, launches);
    snprintf(job->figure[PERMGEN_BACKEND], sizeof *job->figure, "%s",
             launches || pipeline->config.gpu ? "cuda" : "cpu");
    if (pipeline->gpu_error.status)
        job_note(job, false, "%s; went on with the CPU", pipeline->gpu_error.message);
}

static bool run(struct pipeline *pipeline, struct planner *planner) {
    struct error input_error = {0};
    if (start_threads(pipeline))
        plan(pipeline, planner, &input_error);
    queue_close(&pipeline->queue);
    join(&pipeline->hasher);
    for (size_t i = 0; i < pipeline->budget->workers; i++)
        join(&pipeline->workers[i].thread);
    join(&pipeline->writer);

    close_gpu(pipeline);
    report_backend(pipeline);
    const struct error *error = pipeline->queue.failed ? &pipeline->queue.error : &input_error;
    return !error->status || fail_with(&pipeline->job->error, error);
}

bool pipeline_run(permgen_job *job, const struct budget *budget, struct gpu *gpu,
                  struct planner *planner, struct output_consumer sink) {
    struct pipeline *pipeline =
        calloc(1, sizeof *pipeline + budget->workers * sizeof *pipeline->workers);
    if (!pipeline) {
        gpu_close(gpu);
        return fail_memory(&job->error);
    }
    pipeline->job = job;
    pipeline->budget = budget;
    pipeline->sink = sink;
    pipeline->config = budget->config;
    pipeline->config.gpu = pipeline->gpu = gpu;
    pipeline->config.stamps = &pipeline->stamps;
    stamp_cache_init(&pipeline->stamps, budget->stamp_cache_bytes);
    for (size_t i = 0; i < budget->workers; i++) {
        pipeline->workers[i].pipeline = pipeline;
        worker_init(&pipeline->workers[i].worker, &pipeline->config);
    }

    const bool done = queue_init(&pipeline->queue, budget->limits, &job->stop)
                          ? run(pipeline, planner)
                          : fail_memory(&job->error);

    close_gpu(pipeline);
    for (size_t i = 0; i < budget->workers; i++)
        worker_destroy(&pipeline->workers[i].worker);
    queue_destroy(&pipeline->queue);
    stamp_cache_destroy(&pipeline->stamps);
    free(pipeline);
    return done;
}
