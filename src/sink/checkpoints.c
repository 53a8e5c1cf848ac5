#include "sink/checkpoints.h"

#include "file/ending.h"
#include "os/clock.h"
#include "sink/description.h"

#include <fcntl.h>
#include <unistd.h>

/* The interval doubles from the first to the longest, so that a short run loses little too. */
#define FIRST_INTERVAL_SECONDS 0.5
#define LONGEST_INTERVAL_SECONDS 5.0

bool resume_find_finished(const struct output *output, struct trailer *description, bool *finished,
                          struct error *error) {
    *finished = false;
    if (!output->exists || part_is_unfinished(&output->part, &output->status))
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
        part_tidy_finished(&output->part, &output->status);
    }
    return *finished;
}

static bool refuse_to_resume(const struct output *output, const char *cause, struct error *error) {
    return fail(error, PERMGEN_FAILED,
                "%s: cannot be resumed: %s; use -f in place of --resume to start again",
                output->part.name, cause);
}

static bool check_journal(const struct journal *journal, const struct frame_index *index,
                          const struct output *output, const struct trailer *description,
                          uint64_t part_bytes, struct error *error) {
    if (!journal->size)
        return refuse_to_resume(output, "its .job file is missing or damaged", error);
    if (part_bytes < index->totals.frame_bytes)
        return refuse_to_resume(output, "it is shorter than was recorded", error);
    return check_same_job(description, &journal->description, false, output->part.name, error);
}

bool resume_examine_part(const struct output *output, const struct trailer *description,
                         bool *replaces, struct error *error) {
    const struct part *part = &output->part;
    struct trailer ours = *description;
    struct journal journal = {0};
    struct frame_index index = {0};
    struct stat status;
    describe_encoders(&ours);
    const int fd = open(part->journal_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool may_go_on = (fd < 0 || journal_load(&journal, fd, &index, part->journal_name, error)) &&
                     (lstat(part->name, &status) == 0 || fail_errno(error, "%s", part->name));
    if (may_go_on && journal.size)
        may_go_on = check_journal(&journal, &index, output, &ours, (uint64_t)status.st_size, error);
    else if (may_go_on && !part_could_be_ours(part))
        may_go_on = refuse_to_resume(output, "it, or its .job file, is not permgen's", error);
    *replaces |= may_go_on && journal.size && journal.replaces;
    buffer_free(&index.entries);
    if (fd >= 0)
        close(fd);
    return may_go_on;
}

static bool start_journal(struct checkpoints *checkpoints, struct output *output,
                          struct error *error) {
    struct part *part = &output->part;
    checkpoints->has_work_to_keep = part_create_journal(part, error) &&
                                    (journal_start(&checkpoints->journal, part->journal_fd) ||
                                     fail_errno(error, "%s: cannot write", part->journal_name)) &&
                                    output_sync_directory(output, error);
    return checkpoints->has_work_to_keep;
}

/* Leaves the journal's size at 0 if there is no valid one. */
static bool load_journal(struct journal *journal, struct part *part, struct frame_index *index,
                         struct error *error) {
    struct stat status;
    if (!part_open_journal(part, error))
        return false;
    if (part->journal_fd < 0)
        return true;
    if (fstat(part->journal_fd, &status) != 0)
        return fail_errno(error, "%s", part->journal_name);
    if (!S_ISREG(status.st_mode) || status.st_nlink != 1)
        return true;
    part_narrow_mode(part, part->journal_fd);
    return journal_load(journal, part->journal_fd, index, part->journal_name, error);
}

static bool cut_back(int fd, uint64_t size, const char *name, struct error *error) {
    return (ftruncate(fd, (off_t)size) == 0 && lseek(fd, (off_t)size, SEEK_SET) >= 0) ||
           fail_errno(error, "%s", name);
}

static bool pick_up(struct checkpoints *checkpoints, const struct output *output,
                    const struct trailer *description, uint64_t part_bytes,
                    const struct frame_index *index, struct error *error) {
    const struct journal *journal = &checkpoints->journal;
    return check_journal(journal, index, output, description, part_bytes, error) &&
           cut_back(output->part.journal_fd, journal->size, output->part.journal_name, error) &&
           cut_back(output->part.fd, index->totals.frame_bytes, output->part.name, error);
}

bool checkpoints_open(struct checkpoints *checkpoints, struct output *output,
                      const struct trailer *description, bool replaces, uint64_t part_bytes,
                      struct frame_index *index, struct error *error) {
    struct journal *journal = &checkpoints->journal;
    struct trailer ours = *description;
    describe_encoders(&ours);
    checkpoints->interval = FIRST_INTERVAL_SECONDS;
    checkpoints->due = seconds_now() + checkpoints->interval;
    /* It is kept even if this job cannot resume it, since another may. */
    checkpoints->has_work_to_keep = part_bytes != 0;
    if (!load_journal(journal, &output->part, index, error))
        return false;
    /* A run that died before its journal was written has written nothing else either. */
    const bool is_fresh = !journal->size && (!part_bytes || checkpoints->may_start_again);
    if (is_fresh)
        *journal = (struct journal){.description = ours, .replaces = replaces};
    else
        checkpoints->has_work_to_keep = true;
    if (output->exists && !journal->replaces)
        return fail_already_exists(output->name, error);
    if (!is_fresh)
        return pick_up(checkpoints, output, &ours, part_bytes, index, error);
    checkpoints->has_work_to_keep = checkpoints->is_lazy;
    return (!part_bytes || cut_back(output->part.fd, 0, output->part.name, error)) &&
           (checkpoints->is_lazy || start_journal(checkpoints, output, error));
}

bool checkpoint_now(struct checkpoints *checkpoints, struct output *output,
                    const struct frame_index *index, struct error *error) {
    /* A second sync may well succeed, though the pages that the first one lost stay lost. */
    if (output->fd < 0 || output->sync_failed)
        return true;
    return part_check_held(&output->part, error) &&
           (checkpoints->journal.size || start_journal(checkpoints, output, error)) &&
           output_sync(output, error) &&
           (journal_record(&checkpoints->journal, output->part.journal_fd, index) ||
            fail_errno(error, "%s: cannot write", output->part.journal_name));
}

bool checkpoint_if_due(struct checkpoints *checkpoints, struct output *output,
                       const struct frame_index *index, struct error *error) {
    if (seconds_now() < checkpoints->due)
        return true;
    checkpoints->interval = MIN(2 * checkpoints->interval, LONGEST_INTERVAL_SECONDS);
    checkpoints->due = seconds_now() + checkpoints->interval;
    return checkpoint_now(checkpoints, output, index, error);
}
