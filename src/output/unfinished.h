/* NAME.part, which becomes NAME when it is complete, and its journal, NAME.part.job.
 *
 * Anyone may remove or replace those names while a run is under way. So a run keeps both files
 * open, and renames or removes a name only while it still leads to the file that the run holds. */
#ifndef OUTPUT_UNFINISHED_H
#define OUTPUT_UNFINISHED_H

#include "core/error.h"

#include <limits.h>
#include <sys/stat.h>

struct part {
    const char *final_name; /* borrowed */
    char name[PATH_MAX + 8], journal_name[PATH_MAX + 16];
    mode_t mode;        /* for both files, before the umask */
    int fd, journal_fd; /* -1 unless held; `fd` has the lock */
};

/* Touches nothing. */
void part_init(struct part *part, const char *final_name);

/* Refuses names that the file system could not create. */
bool part_check_names(const struct part *part, bool with_journal, struct error *error);

/* Whether NAME.part.job is there, and starts as a journal does. */
bool part_has_journal(const struct part *part);

/* For a .part that is in the way. Returns false. */
bool part_refuse_old(const struct part *part, struct error *error);

/* What to do with files that are there already. */
enum part_policy { PART_MUST_BE_NEW, PART_DISCARD, PART_KEEP };

/* Opens and locks the .part. `kept_bytes` is the size of one that was kept, and otherwise 0. */
bool part_open(struct part *part, enum part_policy policy, bool with_journal, uint64_t *kept_bytes,
               struct error *error);

/* For a file that is kept, which may be open to more users than the job now allows. */
void part_narrow_mode(const struct part *part, int fd);

/* Leaves `journal_fd` at -1 if there is none. */
bool part_open_journal(struct part *part, struct error *error);

/* In place of one that is open, if any. */
bool part_create_journal(struct part *part, struct error *error);

/* Whether NAME.part is still the file that was opened. */
bool part_is_held(const struct part *part);
bool part_check_held(const struct part *part, struct error *error);

/* Gives the file its final name, and closes it. */
bool part_rename(struct part *part, bool replace, struct error *error);

/* Unless `keep`, removes what is held. */
void part_close(struct part *part, bool keep);

/* Whether there is a .part other than `finished`, the file that has the final name. */
bool part_is_unfinished(const struct part *part, const struct stat *finished);

/* Removes what a run leaves if it dies just after giving the file its final name. */
void part_tidy_finished(const struct part *part, const struct stat *finished);

bool fail_already_exists(const char *name, struct error *error);

/* For a .part with no valid journal: whether both files could be what a crash left of a zstd one.
 */
bool part_could_be_ours(const struct part *part);

#endif
