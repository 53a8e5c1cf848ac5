#include "zstd/libzstd.h"

#include "zstd/frame.h"

enum {
    WINDOW_LOG = 23,
    FIRST_LEVEL_WITH_LARGER_WINDOW = 20,
    SINGLE_FRAME_JOB_BYTES = 4 << 20,
    SINGLE_FRAME_OVERLAP_LOG = 6, /* each job sees an eighth of the window before it */
    FIRST_SLOW_LEVEL = 10,        /* from here, a chunk can take half a second or more */
    SLICE_BYTES = ZSTD_BLOCKSIZE_MAX,
    BARE_HEADER_BYTES = 6, /* libzstd's, when it leaves out the content size */
};

size_t libzstd_memory(int level, size_t chunk_size) {
    static const uint8_t mebibytes[MAX_LEVEL + 1] = {
        0, 2, 2, 2, 4, 4, 4, 7, 7, 13, 25, 25, 49, 33, 49, 65, 33, 49, 50, 82, 98, 130, 130};
    /* Tables shrink to suit a small input. */
    return MIN(mebibytes[level] * MIB, 2 * MIB + 32 * chunk_size);
}

size_t libzstd_slice_memory(int level, size_t chunk_size) {
    return level < FIRST_SLOW_LEVEL ? 0 : chunk_size + 4 * (size_t)SLICE_BYTES;
}

size_t libzstd_single_frame_memory(int level) {
    return libzstd_memory(level, CHUNK_MAX_BYTES) + 4 * (size_t)SINGLE_FRAME_JOB_BYTES;
}

bool libzstd_check(size_t result, struct error *error) {
    return !ZSTD_isError(result) ||
           fail(error, PERMGEN_FAILED, "libzstd: %s", ZSTD_getErrorName(result));
}

static bool set(ZSTD_CCtx *context, ZSTD_cParameter parameter, int value, struct error *error) {
    return libzstd_check(ZSTD_CCtx_setParameter(context, parameter, value), error);
}

ZSTD_CCtx *libzstd_new(int level, bool checksum, struct error *error) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context) {
        fail_memory(error);
        return NULL;
    }
    if (set(context, ZSTD_c_compressionLevel, level, error) &&
        (level < FIRST_LEVEL_WITH_LARGER_WINDOW ||
         set(context, ZSTD_c_windowLog, WINDOW_LOG, error)) &&
        set(context, ZSTD_c_checksumFlag, checksum, error) &&
        set(context, ZSTD_c_contentSizeFlag, false, error))
        return context;
    ZSTD_freeCCtx(context);
    return NULL;
}

static bool compress_at_once(ZSTD_CCtx *context, struct bytes text, ZSTD_outBuffer *out,
                             struct error *error) {
    out->pos = ZSTD_compress2(context, out->dst, out->size, text.data, text.size);
    return libzstd_check(out->pos, error);
}

/* The output has room for the worst, so each call takes all of its slice. */
static bool compress_in_slices(ZSTD_CCtx *context, struct bytes text, ZSTD_outBuffer *out,
                               const struct stop *stop, struct error *error) {
    ZSTD_inBuffer in = {text.data, 0, 0};
    bool going = libzstd_check(ZSTD_CCtx_setPledgedSrcSize(context, text.size), error);
    while (going && in.size < text.size) {
        in.size = MIN(in.size + SLICE_BYTES, text.size);
        const ZSTD_EndDirective directive = in.size == text.size ? ZSTD_e_end : ZSTD_e_continue;
        going = stop_check(stop, error) &&
                libzstd_check(ZSTD_compressStream2(context, out, &in, directive), error);
    }
    return going;
}

/* libzstd's header is placed so that ours, which is longer, covers it exactly. */
size_t libzstd_frame(ZSTD_CCtx *context, struct libzstd_job job, uint8_t *out,
                     const struct stop *stop, struct error *error) {
    const size_t shift = FRAME_HEADER_BYTES - BARE_HEADER_BYTES;
    ZSTD_outBuffer frame = {out + shift, frame_bound(job.text.size) - shift, 0};
    if (!(job.level < FIRST_SLOW_LEVEL
              ? compress_at_once(context, job.text, &frame, error)
              : compress_in_slices(context, job.text, &frame, stop, error)))
        return 0;
    frame_write_header(out, (uint32_t)job.text.size, job.checksum);
    return shift + frame.pos;
}

/* libzstd writes the same bytes with any number of worker threads, but other bytes with none. So it
 * always gets one at least, unless it was built without threads. */
bool libzstd_start_single_frame(ZSTD_CCtx *context, uint64_t text_bytes, unsigned threads,
                                struct error *error) {
    if (ZSTD_cParam_getBounds(ZSTD_c_nbWorkers).upperBound > 0 &&
        !(set(context, ZSTD_c_nbWorkers, (int)threads, error) &&
          set(context, ZSTD_c_jobSize, SINGLE_FRAME_JOB_BYTES, error) &&
          set(context, ZSTD_c_overlapLog, SINGLE_FRAME_OVERLAP_LOG, error)))
        return false;
    return set(context, ZSTD_c_contentSizeFlag, true, error) &&
           libzstd_check(ZSTD_CCtx_setPledgedSrcSize(context, text_bytes), error);
}
