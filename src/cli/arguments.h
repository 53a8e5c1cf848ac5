/* Reads the command line into a job, and into what the program itself is to do. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "permgen.h"

#include <stdbool.h>

enum action { WRITE, COUNT, DRY_RUN, RANK, VERIFY, MERGE, DECOMPRESS, MOUNT, HELP, VERSION };

enum progress_choice { PROGRESS_ON_TERMINAL, PROGRESS_ALWAYS, PROGRESS_NEVER };

struct command {
    enum action action;
    const char *action_name;
    const char *output;       /* NULL: none was given */
    const char *action_value; /* the line for RANK, and the path for MOUNT */
    const char **files;       /* has room for every argument */
    size_t file_count;
    bool is_pool;
    bool has_words, json, quiet, verbose;
    const char *job_option;    /* the first option given that describes words or lines */
    const char *verify_option; /* one that needs --verify */
    enum progress_choice progress;
};

/* Prints its own messages. */
permgen_status parse_arguments(struct command *command, permgen_job *job, char **arguments);

#endif
