/* Reads the command line into a job, and into what the program itself is to do. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "job/options.h"

enum progress_choice { PROGRESS_ON_TERMINAL, PROGRESS_ALWAYS, PROGRESS_NEVER };

struct command {
    bool is_given[ALL_OPTIONS];
    enum call action;         /* CALL_ITERATE stands for --mount */
    const char *action_name;  /* NULL for a write */
    const char *action_value; /* the line for --rank, and the path for --mount */
    const char *output;       /* NULL: none was given */
    const char **files;       /* has room for every argument */
    size_t file_count;
    bool quiet, verbose, wants_short_help;
    enum progress_choice progress;
};

/* Prints its own messages. */
permgen_status parse_arguments(struct command *command, permgen_job *job, char **arguments);

#endif
