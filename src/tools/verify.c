#include "tools/tools.h"

#include "tools/decoding.h"
#include "tools/shards.h"
#include "zstd/frame.h"

#include <stdlib.h>

struct verifier {
    struct caller *caller;
    bool is_quick;
    struct decoders *decoders;
    uint64_t lines, text_bytes; /* of all the files so far */

    /* Of the file in hand. */
    const char *path;
    bool lacks_checksums, has_old_frames; /* some frame has none; some was written as version 1 */
};

static void count_frame(struct verifier *verifier, const struct stored_frame *frame) {
    verifier->lacks_checksums |= !frame_has_checksum(frame->bytes.data);
    verifier->has_old_frames |= frame->entry.lines == LINES_UNKNOWN;
    verifier->text_bytes += frame->entry.text_bytes;
    verifier->lines += frame->entry.lines == LINES_UNKNOWN ? 0 : frame->entry.lines;
    caller_progress(verifier->caller, verifier->lines, verifier->text_bytes);
}

static enum pull take_frame(void *verifier, const struct decoded_frame *frame,
                            struct error *error) {
    (void)error;
    count_frame(verifier, &frame->stored);
    return PULL_ITEM;
}

/* The reader does all the checking. */
static bool read_file(struct verifier *verifier, struct frame_reader *reader) {
    struct stored_frame frame;
    enum pull pulled;
    while ((pulled = frame_reader_next(reader, &frame, &verifier->caller->error)) == PULL_ITEM)
        count_frame(verifier, &frame);
    return pulled == PULL_END;
}

static void note_version_1(const struct verifier *verifier) {
    caller_note(verifier->caller, false,
                "%s: format version 1 has no hashes, so %sthe order of its frames%s could not be "
                "checked",
                verifier->path,
                verifier->is_quick ? "it was decoded in spite of --quick, and " : "",
                verifier->lacks_checksums ? " and, with no checksums, its letters" : "");
}

static bool check_file(struct verifier *verifier, const char *path) {
    verifier->path = path;
    verifier->lacks_checksums = verifier->has_old_frames = false;
    struct frame_reader *reader =
        frame_reader_open(path, &verifier->caller->stop, &verifier->caller->error);
    if (!reader)
        return false;
    const bool has_index = trailer_has_index(frame_reader_trailer(reader));
    const bool sound =
        verifier->is_quick && has_index
            ? read_file(verifier, reader)
            : decode_file(verifier->decoders, reader,
                          (struct frame_consumer){.take = take_frame, .self = verifier});
    if (sound && !has_index)
        note_version_1(verifier);
    else if (sound && verifier->has_old_frames && (verifier->is_quick || verifier->lacks_checksums))
        caller_note(verifier->caller, false,
                    "%s: was merged from format version 1, so its hashes cannot show damage from "
                    "before the merge",
                    path);
    frame_reader_close(reader);
    return sound;
}

static bool check_files(const struct job *job, struct caller *caller, const char *const *paths,
                        size_t count, const struct totals *sum) {
    struct verifier verifier = {
        .caller = caller, .is_quick = job->verifies_quickly, .decoders = decoders_new(job, caller)};
    bool sound = verifier.decoders != NULL;
    caller_begin_work(caller, 0, (double)sum->text_bytes);
    for (size_t i = 0; sound && i < count; i++)
        sound = check_file(&verifier, paths[i]);
    decoders_free(verifier.decoders);
    return sound;
}

bool verify_files(const struct job *job, struct caller *caller, const char *const *paths,
                  size_t count) {
    struct totals sum;
    struct shard *shards = shards_load(paths, count, &sum, caller);
    const bool sound = shards && shards_check(shards, count, &caller->error) &&
                       check_files(job, caller, paths, count, &sum);
    if (sound) {
        caller_set_figure(caller, PERMGEN_LINES, sum.lines);
        caller_set_figure(caller, PERMGEN_TEXT_BYTES, sum.text_bytes);
        caller_set_figure(caller, PERMGEN_CHUNKS, sum.frames);
    }
    free(shards);
    return sound;
}
