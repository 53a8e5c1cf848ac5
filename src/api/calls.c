/* The public calls that do work. Each resolves the job, and hands it on. */
#include "api/handle.h"
#include "api/questions.h"
#include "api/rank.h"
#include "api/write.h"
#include "os/write_signals.h"
#include "tools/decompress.h"
#include "tools/merge.h"
#include "tools/verify.h"

permgen_status permgen_count(permgen_job *job, const char **lines) {
    const bool counted =
        call_begin(job, CALL_COUNT, NULL) && count_lines(job->resolved, &job->caller);
    *lines = counted ? job->figures.text[PERMGEN_LINES] : NULL;
    return call_end(job);
}

permgen_status permgen_rank(permgen_job *job, const char *line, const char **position) {
    struct big found;
    const bool ranked =
        call_begin(job, CALL_RANK, NULL) && rank_line(job->resolved, &job->caller, line, &found);
    *position = ranked ? big_format(&found, job->position) : NULL;
    return call_end(job);
}

permgen_status permgen_measure(permgen_job *job, const char *path, permgen_row_fn *on_row,
                               void *context) {
    if (call_begin(job, CALL_MEASURE, path))
        measure_job(job->resolved, &job->caller, on_row, context);
    return call_end(job);
}

permgen_status permgen_next_lines(permgen_job *job, const char **text, size_t *size) {
    if (!job->iterator && call_begin(job, CALL_ITERATE, NULL))
        job->iterator = iterator_new(job->resolved, &job->caller, job->batch);
    *size = job->iterator ? iterator_next(job->iterator) : 0;
    *text = *size ? (const char *)job->batch : "";
    return *size ? call_publish(job) : call_end(job);
}

static const char *path_of(struct destination destination) {
    return destination.is_descriptor ? NULL : destination.name;
}

static permgen_status write_to(permgen_job *job, struct destination destination) {
    struct write_signals signals;
    write_signals_block(&signals);
    if (call_begin(job, CALL_WRITE, path_of(destination)))
        write_job(job->resolved, &job->caller, destination);
    write_signals_restore(&signals);
    return call_end(job);
}

permgen_status permgen_write_file(permgen_job *job, const char *path) {
    return write_to(job, (struct destination){.name = path});
}

permgen_status permgen_write_fd(permgen_job *job, int fd, const char *name) {
    return write_to(job, (struct destination){name, .is_descriptor = true, .fd = fd});
}

permgen_status permgen_verify(permgen_job *job, const char *const *paths, size_t count) {
    if (call_begin(job, CALL_VERIFY, NULL))
        verify_files(job->resolved, &job->caller, paths, count);
    return call_end(job);
}

static permgen_status convert_files(permgen_job *job, enum call call, const char *const *paths,
                                    size_t count, const char *output, int fd) {
    const struct destination destination = {output, .is_descriptor = fd >= 0, .fd = fd};
    struct write_signals signals;
    write_signals_block(&signals);
    if (call_begin(job, call, path_of(destination)))
        (call == CALL_MERGE ? merge_shards : decompress_files)(job->resolved, &job->caller, paths,
                                                               count, destination);
    write_signals_restore(&signals);
    return call_end(job);
}

permgen_status permgen_merge(permgen_job *job, const char *const *paths, size_t count,
                             const char *output, int fd) {
    return convert_files(job, CALL_MERGE, paths, count, output, fd);
}

permgen_status permgen_decompress(permgen_job *job, const char *const *paths, size_t count,
                                  const char *output, int fd) {
    return convert_files(job, CALL_DECOMPRESS, paths, count, output, fd);
}
