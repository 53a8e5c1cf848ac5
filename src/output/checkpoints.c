#include "output/checkpoints.h"

#include "core/io.h"
#include "core/system.h"
#include "format/ending.h"
#include "output/description.h"
#include "zstd/frame.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* The interval doubles from the first to the longest, so that a short run loses little too. */
#define FIRST_INTERVAL_SECONDS 0.5
#define LONGEST_INTERVAL_SECONDS 5.0

bool resume_find_finished(const struct output *output, struct trailer *description, bool *finished,
                          struct error *error) {
    *finished = false;
    if (!output->exists || unfinished_exists_beside(&output->unfinished, &output->status))
        return true;
    const int fd = open(output->name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "%s", output->name);
    struct trailer theirs;
    struct ending ending;
    *finished = ending_load(&ending, &theirs, fd, output->name, error) &&
                check_same_job(description, &theirs, true, output->name, error);
    close(fd);
    if (*finished) {
        description->totals = theirs.totals;
        unfinished_tidy_finished(&output->unfinished, &output->status);
    }
    return *finished;
}

static bool refuse_to_resume(const struct output *output, const char *cause, struct error *error) {
    return fail(error, PERMGEN_FAILED,
                "%s: cannot be resumed: %s; use -f in place of --resume to start again",
                output->unfinished.name, cause);
}

static bool check_journal(const struct journal *journal, const struct output *output,
                          const struct trailer *description, struct error *error) {
    if (!journal->size)
        return refuse_to_resume(output,
                                "its .job file is missing or damaged, so it may be another "
                                "program's, to be moved first",
                                error);
    return check_same_job(description, &journal->description, false, output->unfinished.name,
                          error);
}

bool resume_examine_part(const struct output *output, const struct trailer *description,
                         bool *replaces, struct error *error) {
    const struct unfinished_file *file = &output->unfinished;
    struct trailer ours = *description;
    struct journal journal = {0};
    struct frame_index index = {0};
    describe_unfinished(&ours);
    const int fd = open(file->journal_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool may_go_on = fd < 0 || journal_load(&journal, fd, &index, file->journal_name, error);
    if (may_go_on && journal.size)
        may_go_on = check_journal(&journal, output, &ours, error);
    else if (may_go_on && !unfinished_could_be_ours(file))
        may_go_on = refuse_to_resume(output, "it, or its .job file, is not permgen's", error);
    *replaces |= may_go_on && journal.size && journal.replaces;
    buffer_free(&index.entries);
    if (fd >= 0)
        close(fd);
    return may_go_on;
}

static bool start_journal(struct checkpoints *checkpoints, struct output *output,
                          struct error *error) {
    struct unfinished_file *file = &output->unfinished;
    checkpoints->has_work_to_keep = unfinished_create_journal(file, error) &&
                                    (journal_start(&checkpoints->journal, file->journal_fd) ||
                                     fail_errno(error, "%s: cannot write", file->journal_name)) &&
                                    output_sync_directory(output, error);
    return checkpoints->has_work_to_keep;
}

static bool record_frames(struct journal *journal, const struct unfinished_file *file,
                          const struct frame_index *index, struct error *error) {
    return journal_record(journal, file->journal_fd, index) ||
           fail_errno(error, "%s: cannot write", file->journal_name);
}

/* Leaves the journal's size at 0 if there is no valid one. */
static bool load_journal(struct journal *journal, struct unfinished_file *file,
                         struct frame_index *index, struct error *error) {
    struct stat status;
    if (!unfinished_open_journal(file, error))
        return false;
    if (file->journal_fd < 0)
        return true;
    if (fstat(file->journal_fd, &status) != 0)
        return fail_errno(error, "%s", file->journal_name);
    if (!S_ISREG(status.st_mode) || status.st_nlink != 1)
        return true;
    unfinished_narrow_mode(file, file->journal_fd);
    return journal_load(journal, file->journal_fd, index, file->journal_name, error);
}

static bool cut_back(int fd, uint64_t size, const char *name, struct error *error) {
    return (ftruncate(fd, (off_t)size) == 0 && lseek(fd, (off_t)size, SEEK_SET) >= 0) ||
           fail_errno(error, "%s", name);
}

/* Adds up the frames that are as the index has them, as far as the first that is not. */
static bool find_sound_frames(const struct unfinished_file *file, const struct frame_index *index,
                              struct totals *sound, struct caller *caller) {
    const size_t capacity = frame_bound(CHUNK_MAX_BYTES);
    uint8_t *frame = malloc(capacity);
    bool going = frame || fail_memory(&caller->error);
    while (going && sound->frames < index->totals.frames) {
        const struct frame_entry entry =
            frame_entry_read(index->entries.data + sound->frames * FRAME_ENTRY_BYTES);
        const ssize_t size =
            read_at(file->fd, frame, MIN(entry.bytes, capacity), sound->frame_bytes);
        going = (size >= 0 || fail_errno(&caller->error, "%s", file->name)) &&
                stop_check(&caller->stop, &caller->error);
        if (!going || size != entry.bytes ||
            frame_hash((struct bytes){frame, entry.bytes}) != entry.hash)
            break;
        sound->frames++;
        sound->lines += entry.lines;
        sound->text_bytes += entry.text_bytes;
        sound->frame_bytes += entry.bytes;
    }
    free(frame);
    return going;
}

/* Cuts the index back to the frames that are sound, and has the journal forget the others. */
static bool check_kept_frames(struct journal *journal, const struct unfinished_file *file,
                              struct frame_index *index, struct caller *caller) {
    struct totals sound = {0};
    const struct activity before = caller->activity; /* a split's work has begun by now */
    caller_begin_phase(caller, PERMGEN_CHECKING, &sound.frames, index->totals.frames);
    const bool checked = find_sound_frames(file, index, &sound, caller);
    caller->activity = before;
    if (!checked || sound.frames == index->totals.frames)
        return checked;
    caller_note(caller, true,
                "%s: is damaged or cut short in frame %" PRIu64 ", at byte %" PRIu64
                ", so the run goes on from there",
                file->name, sound.frames + 1, sound.frame_bytes);
    index->totals = sound;
    index->entries.size = sound.frames * FRAME_ENTRY_BYTES;
    journal_forget_frames(journal);
    return true;
}

static bool pick_up(struct checkpoints *checkpoints, const struct output *output,
                    const struct trailer *description, struct frame_index *index,
                    struct caller *caller) {
    struct journal *journal = &checkpoints->journal;
    const struct unfinished_file *file = &output->unfinished;
    struct error *error = &caller->error;
    return check_journal(journal, output, description, error) &&
           check_kept_frames(journal, file, index, caller) &&
           cut_back(file->journal_fd, journal->size, file->journal_name, error) &&
           record_frames(journal, file, index, error) &&
           cut_back(file->fd, index->totals.frame_bytes, file->name, error);
}

bool checkpoints_open(struct checkpoints *checkpoints, struct output *output,
                      const struct trailer *description, bool replaces, uint64_t kept_bytes,
                      struct frame_index *index, struct caller *caller) {
    struct error *error = &caller->error;
    struct journal *journal = &checkpoints->journal;
    struct trailer ours = *description;
    describe_unfinished(&ours);
    checkpoints->interval = FIRST_INTERVAL_SECONDS;
    checkpoints->due = seconds_now() + checkpoints->interval;
    /* The .part is kept even if this job cannot resume it, since another may. */
    checkpoints->has_work_to_keep = kept_bytes != 0;
    if (!load_journal(journal, &output->unfinished, index, error))
        return false;
    /* A run that died before its journal was written has written nothing else either. */
    const bool is_fresh = !journal->size && (!kept_bytes || checkpoints->may_start_again);
    if (is_fresh)
        *journal = (struct journal){.description = ours, .replaces = replaces};
    else
        checkpoints->has_work_to_keep = true;
    if (output->exists && !journal->replaces)
        return fail_already_exists(output->name, error);
    if (!is_fresh)
        return pick_up(checkpoints, output, &ours, index, caller);
    checkpoints->has_work_to_keep = checkpoints->is_lazy;
    return (!kept_bytes || cut_back(output->unfinished.fd, 0, output->unfinished.name, error)) &&
           (checkpoints->is_lazy || start_journal(checkpoints, output, error));
}

bool checkpoint_now(struct checkpoints *checkpoints, struct output *output,
                    const struct frame_index *index, struct error *error) {
    /* A second sync may well succeed, though the pages that the first one lost stay lost. */
    if (output->fd < 0 || output->sync_failed)
        return true;
    return unfinished_check_held(&output->unfinished, error) &&
           (checkpoints->journal.size || start_journal(checkpoints, output, error)) &&
           output_sync(output, error) &&
           record_frames(&checkpoints->journal, &output->unfinished, index, error);
}

bool checkpoint_if_due(struct checkpoints *checkpoints, struct output *output,
                       const struct frame_index *index, struct error *error) {
    if (seconds_now() < checkpoints->due)
        return true;
    checkpoints->interval = MIN(2 * checkpoints->interval, LONGEST_INTERVAL_SECONDS);
    checkpoints->due = seconds_now() + checkpoints->interval;
    return checkpoint_now(checkpoints, output, index, error);
}
