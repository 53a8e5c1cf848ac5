#include "run/pipeline.h"

#include "core/system.h"
#include "run/worker.h"

#include <stdlib.h>

struct thread {
    pthread_t id;
    bool is_started;
};

struct worker_thread {
    struct thread thread;
    struct pipeline *pipeline;
    struct worker worker;
};

struct pipeline {
    const struct budget *budget;
    struct caller *caller; /* the other threads use only its `stop` */
    struct output_consumer consumer;
    struct work_queue queue;
    struct stamp_cache stamps;
    struct gpu_run *gpu; /* NULL if there is none */
    /* Stops a GPU that is not required, and nothing else. It holds the cause if that one fails. */
    struct stop gpu_stop;
    struct chunk *to_hash[GPU_HASH_CHUNKS];
    struct thread writer, gpu_thread;
    bool is_out_of_threads; /* one could not be started, so no more are tried */
    struct worker_thread workers[];
};

/* ---- Ending early. A failure records its cause; a thread that is told to stop has none to add. */

static void fail_run(struct pipeline *pipeline, const struct error *failure) {
    if (failure->status != PERMGEN_CANCELLED)
        stop_for_failure(&pipeline->caller->stop, failure);
    queue_abort(&pipeline->queue);
}

/* A cancel may come from a signal handler, which cannot wake threads. The first to see it does. */
static bool may_go_on(struct pipeline *pipeline) {
    if (stop_allows(&pipeline->caller->stop))
        return true;
    queue_abort(&pipeline->queue);
    return false;
}

/* ---- The threads */

static bool fill_task(struct worker_thread *self, struct task *task) {
    struct pipeline *pipeline = self->pipeline;
    struct error error;
    error_clear(&error);
    worker_begin_task(&self->worker);
    for (struct chunk *chunk = task->chunks; chunk;) {
        if (!may_go_on(pipeline))
            return false;
        switch (worker_add(&self->worker, chunk, &task->buffer, &error)) {
        case OUTPUT_WRITTEN:
            chunk = chunk->next;
            break;
        case OUTPUT_NEEDS_ROOM:
            if (!queue_flush(&pipeline->queue, task))
                return false;
            break;
        case OUTPUT_FAILED:
            fail_run(pipeline, &error);
            return false;
        }
    }
    return true;
}

static void *worker_main(void *argument) {
    struct worker_thread *self = argument;
    struct pipeline *pipeline = self->pipeline;
    for (struct task *task; (task = queue_claim(&pipeline->queue)) && fill_task(self, task);)
        queue_deliver(&pipeline->queue, task);
    return NULL;
}

static void *writer_main(void *argument) {
    struct pipeline *pipeline = argument;
    struct error error = {0};
    const struct output_buffer *buffer;
    while ((buffer = queue_collect(&pipeline->queue)) && may_go_on(pipeline)) {
        if (pipeline->consumer.take(pipeline->consumer.self, buffer, &error))
            queue_written(&pipeline->queue);
        else
            fail_run(pipeline, &error);
    }
    return NULL;
}

static void *gpu_main(void *argument) {
    struct pipeline *pipeline = argument;
    struct error error = {0};
    struct work_queue *queue = &pipeline->queue;
    enum gpu_outcome outcome = gpu_prepare(pipeline->gpu, &error);
    if (outcome == GPU_DONE)
        queue_set_hasher(queue, true);
    for (size_t count = 1; count && outcome == GPU_DONE;) {
        count = queue_take_to_hash(queue, pipeline->to_hash, GPU_HASH_CHUNKS);
        outcome = gpu_hash(pipeline->gpu, pipeline->to_hash, count, &error);
        if (outcome == GPU_DONE)
            queue_hashed(queue, count);
    }
    if (outcome == GPU_DECLINED)
        queue_set_hasher(queue, false);
    else if (outcome == GPU_FAILED)
        fail_run(pipeline, &error);
    return NULL;
}

/* ---- The calling thread */

static bool start(struct pipeline *pipeline, struct thread *thread, void *(*body)(void *),
                  void *argument) {
    thread->is_started = !pipeline->is_out_of_threads && thread_start(&thread->id, body, argument);
    pipeline->is_out_of_threads = !thread->is_started;
    return thread->is_started;
}

static bool start_worker(struct pipeline *pipeline, size_t index) {
    struct worker_thread *worker = &pipeline->workers[index];
    return start(pipeline, &worker->thread, worker_main, worker);
}

static void join(const struct thread *thread) {
    if (thread->is_started)
        pthread_join(thread->id, NULL);
}

/* A GPU that is required gets every chunk. Otherwise the workers go on until it is ready. */
static void start_gpu_thread_if_wanted(struct pipeline *pipeline, const struct chunk *planned) {
    if (!pipeline->gpu || pipeline->gpu_thread.is_started || pipeline->is_out_of_threads ||
        !gpu_wants_thread(pipeline->gpu, planned))
        return;
    queue_set_hasher(&pipeline->queue, pipeline->budget->gpu.is_required);
    if (!start(pipeline, &pipeline->gpu_thread, gpu_main, pipeline))
        queue_set_hasher(&pipeline->queue, false);
}

/* Workers after the first start as chunks come, so that a small job starts few. */
static void plan(struct pipeline *pipeline, struct chunk_source source, struct error *error) {
    struct chunk *chunk;
    for (size_t count = 0; source.next(source.self, &chunk, error) == PULL_ITEM; count++) {
        start_gpu_thread_if_wanted(pipeline, chunk);
        if (count && count < pipeline->budget->workers)
            start_worker(pipeline, count);
        if (!queue_push(&pipeline->queue, chunk))
            return;
    }
}

/* Does all three jobs in turn, where not even a writer and one worker will start. */
static void work_alone(struct pipeline *pipeline, struct chunk_source source, struct error *error) {
    const struct output_consumer consumer = pipeline->consumer;
    struct output_buffer *buffer = &pipeline->queue.tasks->buffer;
    struct chunk *chunk;
    for (bool going = true; going && source.next(source.self, &chunk, error) == PULL_ITEM;
         free(chunk)) {
        buffer->counts = (struct output_counts){0};
        worker_begin_task(&pipeline->workers->worker);
        going = stop_check(&pipeline->caller->stop, error) &&
                worker_add(&pipeline->workers->worker, chunk, buffer, error) == OUTPUT_WRITTEN &&
                consumer.take(consumer.self, buffer, error);
    }
}

static void report_back_end(struct pipeline *pipeline) {
    struct caller *caller = pipeline->caller;
    const struct gpu_report report =
        pipeline->gpu ? gpu_run_end(pipeline->gpu) : (struct gpu_report){0};
    pipeline->gpu = NULL;
    caller_set_figure(caller, PERMGEN_LAUNCHES, report.launches);
    caller_set_text_figure(caller, PERMGEN_BACKEND, report.was_used ? "cuda" : "cpu");
    if (report.why_not)
        caller_set_text_figure(caller, PERMGEN_WHY_CPU, report.why_not);
    if (pipeline->gpu_stop.has_failed)
        caller_note(caller, false, "%s; went on with the CPU", pipeline->gpu_stop.failure.message);
}

bool pipeline_run(struct pipeline *pipeline, struct chunk_source source,
                  struct output_consumer consumer) {
    struct caller *caller = pipeline->caller;
    struct error own_error = {0};
    pipeline->consumer = consumer;
    if (start(pipeline, &pipeline->writer, writer_main, pipeline) && start_worker(pipeline, 0))
        plan(pipeline, source, &own_error);
    else
        work_alone(pipeline, source, &own_error);

    queue_close(&pipeline->queue);
    for (size_t i = 0; i < pipeline->budget->workers; i++)
        join(&pipeline->workers[i].thread);
    pipeline->gpu_stop.is_cancelled = true; /* it may still be making a shuffle's tables */
    join(&pipeline->gpu_thread);
    join(&pipeline->writer);
    report_back_end(pipeline);

    if (pipeline->queue.is_aborted)
        return stop_explain(&caller->stop, &caller->error);
    return !own_error.status || fail_with(&caller->error, &own_error);
}

struct pipeline *pipeline_new(const struct budget *budget, const struct selection *selection,
                              struct caller *caller) {
    struct pipeline *pipeline =
        calloc(1, sizeof *pipeline + budget->workers * sizeof *pipeline->workers);
    if (!pipeline) {
        fail_memory(&caller->error);
        return NULL;
    }
    pipeline->budget = budget;
    pipeline->caller = caller;
    stamp_cache_init(&pipeline->stamps, budget->stamp_cache_bytes);
    struct stop *gpu_stop = budget->gpu.is_required ? &caller->stop : &pipeline->gpu_stop;
    const bool is_ready =
        (queue_init(&pipeline->queue, budget->limits) || fail_memory(&caller->error)) &&
        (!budget->may_use_gpu ||
         gpu_run_new(&pipeline->gpu, &budget->gpu, selection, gpu_stop, &caller->error));
    for (size_t i = 0; i < budget->workers; i++) {
        pipeline->workers[i].pipeline = pipeline;
        worker_init(&pipeline->workers[i].worker, &budget->output, &pipeline->stamps,
                    &caller->stop);
        pipeline->workers[i].worker.gpu = pipeline->gpu;
    }
    if (is_ready)
        return pipeline;
    pipeline_free(pipeline);
    return NULL;
}

void pipeline_free(struct pipeline *pipeline) {
    if (!pipeline)
        return;
    if (pipeline->gpu) /* first, since it may have pinned the buffers */
        gpu_run_end(pipeline->gpu);
    for (size_t i = 0; i < pipeline->budget->workers; i++)
        worker_destroy(&pipeline->workers[i].worker);
    queue_destroy(&pipeline->queue);
    stamp_cache_destroy(&pipeline->stamps);
    free(pipeline);
}
