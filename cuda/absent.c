/* gpu.h for a build without CUDA. No run or reader is ever made, so most calls are not reached. */
#include "cuda/gpu.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

const bool gpu_is_built_in = false;

static bool refuse(struct error *error) {
    return fail(error, PERMGEN_FAILED, "this permgen was built without CUDA");
}

bool gpu_run_new(struct gpu_run **run, const struct gpu_rules *rules,
                 const struct selection *selection, struct stop *stop, struct error *error) {
    *run = NULL;
    return !rules->is_required || refuse(error);
}

struct gpu_report gpu_run_end(struct gpu_run *run) {
    return (struct gpu_report){0};
}

bool gpu_wants_thread(struct gpu_run *run, const struct chunk *chunk) {
    return false;
}

enum gpu_outcome gpu_prepare(struct gpu_run *run, struct error *error) {
    return GPU_DECLINED;
}

enum gpu_outcome gpu_hash(struct gpu_run *run, struct chunk **chunks, size_t count,
                          struct error *error) {
    return GPU_DECLINED;
}

enum gpu_outcome gpu_make_text(struct gpu_run *run, struct gpu_trip *trip,
                               const struct chunk *chunk, struct text_buffer buffer,
                               struct bytes *text, struct error *error) {
    return GPU_DECLINED;
}

bool gpu_read(struct gpu_reader **reader, struct cursor *cursor, const struct device_read *read,
              size_t *size, struct error *error) {
    *size = 0;
    return refuse(error);
}

void gpu_reader_free(struct gpu_reader *reader) {
}
