/* An unfinished file: NAME.part, which becomes NAME when it is complete, and its journal,
 * NAME.part.job.
 *
 * Anyone may remove or replace those names while a run is under way. So a run keeps both files
 * open, and renames or removes a name only while it still leads to the file that the run holds. */
#ifndef OUTPUT_UNFINISHED_H
#define OUTPUT_UNFINISHED_H

#include "core/error.h"

#include <limits.h>
#include <sys/stat.h>

struct unfinished_file {
    const char *final_name; /* borrowed */
    char name[PATH_MAX + 8], journal_name[PATH_MAX + 16];
    mode_t mode;        /* for both files, before the umask */
    int fd, journal_fd; /* -1 unless held; `fd` has the lock */
};

/* Touches nothing. */
void unfinished_init(struct unfinished_file *file, const char *final_name);

/* Refuses names that the file system could not create. */
bool unfinished_check_names(const struct unfinished_file *file, bool with_journal,
                            struct error *error);

/* Whether NAME.part.job is there, and starts as a journal does. */
bool unfinished_has_journal(const struct unfinished_file *file);

/* For a .part that is in the way. Returns false. */
bool unfinished_refuse_old(const struct unfinished_file *file, struct error *error);

/* What to do with files that are there already. */
enum old_files_policy { REFUSE_OLD_FILES, DISCARD_OLD_FILES, KEEP_OLD_FILES };

/* Opens and locks the .part. `kept_bytes` is the size of one that was kept, and otherwise 0. */
bool unfinished_open(struct unfinished_file *file, enum old_files_policy policy, bool with_journal,
                     uint64_t *kept_bytes, struct error *error);

/* For a file that is kept, which may be open to more users than the job now allows. */
void unfinished_narrow_mode(const struct unfinished_file *file, int fd);

/* Leaves `journal_fd` at -1 if there is none. */
bool unfinished_open_journal(struct unfinished_file *file, struct error *error);

/* In place of one that is open, if any. */
bool unfinished_create_journal(struct unfinished_file *file, struct error *error);

/* Whether NAME.part is still the file that was opened. */
bool unfinished_is_held(const struct unfinished_file *file);
bool unfinished_check_held(const struct unfinished_file *file, struct error *error);

/* Gives the file its final name, and closes it. */
bool unfinished_rename(struct unfinished_file *file, bool replace, struct error *error);

/* Unless `keep`, removes what is held. */
void unfinished_close(struct unfinished_file *file, bool keep);

/* Whether there is a .part other than `finished`, the file that has the final name. */
bool unfinished_exists_beside(const struct unfinished_file *file, const struct stat *finished);

/* Removes what a run leaves if it dies just after giving the file its final name. */
void unfinished_tidy_finished(const struct unfinished_file *file, const struct stat *finished);

bool fail_already_exists(const char *name, struct error *error);

/* For a .part with no valid journal: whether a crash could have left both, of a zstd file. */
bool unfinished_could_be_ours(const struct unfinished_file *file);

#endif
