#include "chunks.h"

#include "api/handle.h"
#include "run/pass.h"

#include <stdlib.h>

bool chunks_match(const struct trial *trial, uint32_t chunk_size,
                  bool (*matches)(const struct chunk *chunk, const struct text *expected)) {
    struct pass pass;
    struct error error = {0};
    const struct selection everything = {0};
    REQUIRE(call_begin(trial->job, CALL_ITERATE, NULL) &&
            pass_open(&pass, trial->job->resolved, &trial->job->caller, PASS_ONCE) &&
            pass_plan(&pass, &everything, chunk_size, &error));
    bool passed = true;
    size_t size = 0;
    for (struct chunk *chunk; passed && planner_next(pass.planner, &chunk, &error) == PULL_ITEM;
         free(chunk)) {
        const struct text expected = {.data = trial->all.data + size, .size = chunk->text_bytes};
        size += chunk->text_bytes;
        passed = size <= trial->all.size && matches(chunk, &expected);
    }
    pass_close(&pass);
    call_end(trial->job);
    return passed && size == trial->all.size;
}
