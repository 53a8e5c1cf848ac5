/* Limits that no real run in a test could reach: grids, memory, quotas and very many frames. */
#include "core/system.h"
#include "cuda/launches.h"
#include "format/ending.h"
#include "run/budget.h"
#include "run/worker.h"
#include "support/tap.h"
#include "zstd/libzstd.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cuts_into(uint64_t blocks, uint32_t device_limit, uint64_t asked, uint64_t launches) {
    struct launches launch = launches_of(blocks, device_limit, asked);
    uint64_t covered = 0;
    for (; launches_next(&launch); launches--) {
        if (launch.first_block != covered || launch.blocks > device_limit || launch.blocks > asked)
            return false;
        covered += launch.blocks;
    }
    return covered == blocks && launches == 0;
}

static void test_launches(void) {
    const uint64_t many = ((uint64_t)1 << 33) + 5;
    ok(cuts_into(0, 9, UINT64_MAX, 0) && cuts_into(7, 9, 7, 1) && cuts_into(8, 9, 7, 2) &&
           cuts_into(5, 9, 1, 5),
       "launches cover each block once");
    ok(cuts_into(many, INT32_MAX, UINT64_MAX, 5) && cuts_into(many, INT32_MAX, many, 5) &&
           cuts_into(many, INT32_MAX, 65535, 131075),
       "so they do for more than 2^31 blocks");
}

/* libzstd sizes its tables from the input's length before it reads any, so zeros will do. */
static bool compressors_fit(size_t chunk_size) {
    uint8_t *text = calloc(1, chunk_size), *out = malloc(frame_bound(chunk_size));
    bool passed = text && out;
    for (int level = 1; passed && level <= MAX_LEVEL; level++) {
        struct error error = {0};
        ZSTD_CCtx *context = libzstd_new(level, true, &error);
        passed = context &&
                 libzstd_frame(context, (struct libzstd_job){level, true, {text, chunk_size}}, out,
                               &(struct stop){0}, &error) &&
                 ZSTD_sizeof_CCtx(context) <=
                     libzstd_memory(level, chunk_size) + libzstd_slice_memory(level, chunk_size);
        if (!passed)
            diagnose("level %d takes %zu bytes", level, ZSTD_sizeof_CCtx(context));
        ZSTD_freeCCtx(context);
    }
    free(text);
    free(out);
    return passed;
}

/* It has no workers if the memory is too little. */
static struct budget budget_for(size_t memory, int level, enum gpu_policy policy) {
    static struct job job;
    job.output = (struct output_rules){FORM_FRAMES, level == 0, true, level ? level : DEFAULT_LEVEL,
                                       CHUNK_MAX_BYTES};
    job.resources = (struct resources){policy, UINT64_MAX, 16, memory};
    struct budget budget;
    struct error error = {0};
    budget_plan(&budget, &job, (struct held_memory){0}, &error);
    return budget;
}

static unsigned workers_for(size_t memory, int level) {
    return budget_for(memory, level, GPU_IF_IT_PAYS).workers;
}

static bool gpu_memory_is_counted(void) {
    const size_t least = budget_for(0, 0, GPU_NEVER).total_bytes;
    bool hashes = false;
    for (size_t memory = least; memory < 600 * MIB; memory += MIB) {
        const struct budget with = budget_for(memory, 0, GPU_IF_IT_PAYS);
        const struct budget without = budget_for(memory, 0, GPU_NEVER);
        hashes = with.gpu.may_hash;
        if (!with.workers != !without.workers || with.total_bytes > memory ||
            (hashes && with.limits.plan_bytes + GPU_HASHER_BYTES / 16 > without.limits.plan_bytes))
            return false;
    }
    return hashes == gpu_is_built_in;
}

static void test_memory(void) {
    ok(compressors_fit(CHUNK_MAX_BYTES) && compressors_fit(MIB + 1) &&
           compressors_fit(128 * KIB + 1),
       "no level of libzstd takes more than is set aside for it");
    ok(workers_for(512 * MIB, 0) == 16, "the default memory has room for 16 workers");
    ok(workers_for(128 * MIB, 0) == 3 && workers_for(512 * MIB, 19) == 4 &&
           workers_for(16 * MIB, 0) == 0,
       "less memory, or a high level, means fewer");
    ok(gpu_memory_is_counted(), "the GPU's hasher is in the budget, or is not used");
    const struct output_rules frames = budget_for(512 * MIB, 0, GPU_NEVER).output;
    ok(worker_memory(&frames, true) == worker_memory(&frames, false) + GPU_STREAM_BYTES,
       "a worker with a GPU has a stream, and all that one without has");
}

static void put_file(const char *path, const char *text) {
    char directory[256];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(directory, sizeof directory, "%.*s", (int)(slash - path), path);
        mkdir(directory, 0777);
    }
    FILE *file = fopen(path, "w");
    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void test_quotas(void) {
    put_file("tests/cgroups/2/proc/self/cgroup", "0::/outer/inner\n");
    put_file("tests/cgroups/2/sys/fs/cgroup/outer/cpu.max", "250000 100000\n");
    put_file("tests/cgroups/2/sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
    put_file("tests/cgroups/1/proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/job\n");
    put_file("tests/cgroups/1/sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "50000\n");
    put_file("tests/cgroups/1/sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
    ok(cgroup_cores("tests/cgroups/2") == 3 && cgroup_cores("tests/cgroups/1") == 1 &&
           cgroup_cores("tests/cgroups/none") == 0,
       "cgroup quotas of both versions are rounded up to cores");
}

/* A file with holes, which has just what is read on the way from its end to its trailer. */
static bool trailer_is_found(uint64_t frames, bool has_seek_table) {
    static struct trailer written = {.version = FORMAT_VERSION,
                                     .shard = 1,
                                     .shards = 1,
                                     .first = "0"},
                          read;
    uint8_t bytes[TRAILER_MAX_BYTES], footer[SEEK_FOOTER_BYTES];
    struct error error = {0};
    struct ending found;
    written.totals = (struct totals){.frames = frames, .frame_bytes = 13 * frames};
    const struct ending ending = ending_of(&written, trailer_format(&written, bytes));
    const struct index_frame last = ending_index_frame(&ending, ending.index_frames - 1);
    const off_t index_end = (off_t)(13 * frames + ending.trailer_bytes + ending.index_bytes);
    const int fd = memfd_create("file", 0);
    REQUIRE(pwrite(fd, bytes, ending.trailer_bytes, (off_t)(13 * frames)) > 0 &&
            pwrite(fd, last.footer, sizeof last.footer, index_end - INDEX_FOOTER_BYTES) > 0);
    ending_seek_table(&ending, bytes, footer);
    REQUIRE(!ending.seek_table_bytes ||
            pwrite(fd, footer, sizeof footer,
                   index_end + (off_t)ending.seek_table_bytes - SEEK_FOOTER_BYTES) > 0);
    const bool passed = ending_load(&found, &read, fd, "file", &error) &&
                        read.totals.frames == frames && !found.seek_table_bytes == !has_seek_table;
    close(fd);
    return passed;
}

static void test_too_many_frames(void) {
    const uint64_t most = SEEK_TABLE_MAX_ENTRIES - 1 - SEEK_TABLE_MAX_ENTRIES / INDEX_FRAME_ENTRIES;
    ok(trailer_is_found(most, true) && trailer_is_found(most + 1, false) &&
           trailer_is_found((uint64_t)1 << 33, false),
       "past 2^27 entries there is no seek table, and the trailer is still found");
}

int main(void) {
    test_launches();
    test_memory();
    test_quotas();
    test_too_many_frames();
    return done_testing();
}
