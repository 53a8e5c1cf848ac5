#include "sink/checkpoints.h"

#include "core/io.h"
#include "file/ending.h"
#include "os/clock.h"
#include "sink/description.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The interval doubles from the first to the longest, so that a short run loses little too. */
#define FIRST_INTERVAL_SECONDS 0.5
#define LONGEST_INTERVAL_SECONDS 5.0

bool resume_find_finished(const struct output *output, struct trailer *description, bool *finished,
                          struct error *error) {
    *finished = false;
    if (!output->exists || access(output->part_name, F_OK) == 0)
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
        unlink(output->journal_name); /* in case the last run died just after its rename */
    }
    return *finished;
}

static bool start_journal(struct checkpoints *checkpoints, const struct output *output,
                          struct error *error) {
    if (checkpoints->fd >= 0)
        close(checkpoints->fd);
    unlink(output->journal_name);
    checkpoints->fd = open(output->journal_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (checkpoints->fd < 0 || !journal_start(&checkpoints->journal, checkpoints->fd))
        return fail_errno(error, "%s: cannot write", output->journal_name);
    checkpoints->resumable = output_sync_directory(output, error);
    return checkpoints->resumable;
}

/* Leaves the journal's size at 0 if there is no valid one. */
static bool load_journal(struct checkpoints *checkpoints, const struct output *output,
                         struct frame_index *index, struct error *error) {
    struct stat status;
    checkpoints->fd = open(output->journal_name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (checkpoints->fd < 0)
        return errno == ENOENT || fail_errno(error, "%s", output->journal_name);
    if (fstat(checkpoints->fd, &status) != 0)
        return fail_errno(error, "%s", output->journal_name);
    return !S_ISREG(status.st_mode) || status.st_nlink != 1 ||
           journal_load(&checkpoints->journal, checkpoints->fd, index, output->journal_name, error);
}

static bool cut_back(int fd, uint64_t size, const char *name, struct error *error) {
    return (ftruncate(fd, (off_t)size) == 0 && lseek(fd, (off_t)size, SEEK_SET) >= 0) ||
           fail_errno(error, "%s", name);
}

static bool pick_up(struct checkpoints *checkpoints, const struct output *output,
                    const struct trailer *description, uint64_t part_bytes,
                    const struct frame_index *index, struct error *error) {
    const struct journal *journal = &checkpoints->journal;
    if (!journal->size || part_bytes < index->totals.frame_bytes)
        return fail(error, PERMGEN_FAILED,
                    "%s: cannot be resumed: %s; use -f in place of --resume to start again",
                    output->part_name,
                    journal->size ? "it is shorter than was recorded"
                                  : "its .job file is missing or damaged");
    return check_same_job(description, &journal->description, false, output->part_name, error) &&
           cut_back(checkpoints->fd, journal->size, output->journal_name, error) &&
           cut_back(output->fd, index->totals.frame_bytes, output->part_name, error);
}

bool checkpoints_open(struct checkpoints *checkpoints, struct output *output,
                      const struct trailer *description, bool replaces, uint64_t part_bytes,
                      struct frame_index *index, struct error *error) {
    struct journal *journal = &checkpoints->journal;
    struct trailer ours = *description;
    describe_encoders(&ours);
    checkpoints->interval = FIRST_INTERVAL_SECONDS;
    checkpoints->due = seconds_now() + checkpoints->interval;
    checkpoints->resumable = part_bytes != 0; /* kept even if refused: another job may own it */
    if (!load_journal(checkpoints, output, index, error))
        return false;
    /* A run that died before its journal was written has written nothing else either. */
    const bool is_fresh = !part_bytes && !journal->size;
    if (is_fresh)
        *journal = (struct journal){.description = ours, .replaces = replaces};
    else
        checkpoints->resumable = true;
    if (output->exists && !journal->replaces)
        return output_refuse_existing(output, error);
    return is_fresh ? start_journal(checkpoints, output, error)
                    : pick_up(checkpoints, output, &ours, part_bytes, index, error);
}

bool checkpoint_now(struct checkpoints *checkpoints, struct output *output,
                    const struct frame_index *index, struct error *error) {
    /* A second sync may well succeed, though the pages that the first one lost stay lost. */
    if (checkpoints->fd < 0 || output->fd < 0 || output->sync_failed)
        return true;
    return output_sync(output, error) &&
           (journal_record(&checkpoints->journal, checkpoints->fd, index) ||
            fail_errno(error, "%s: cannot write", output->journal_name));
}

bool checkpoint_if_due(struct checkpoints *checkpoints, struct output *output,
                       const struct frame_index *index, struct error *error) {
    if (checkpoints->fd < 0 || seconds_now() < checkpoints->due)
        return true;
    checkpoints->interval = MIN(2 * checkpoints->interval, LONGEST_INTERVAL_SECONDS);
    checkpoints->due = seconds_now() + checkpoints->interval;
    return checkpoint_now(checkpoints, output, index, error);
}
