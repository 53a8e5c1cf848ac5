#include "cli/answers.h"
#include "cli/arguments.h"
#include "cli/file_server.h"
#include "cli/messages.h"
#include "cli/mount.h"
#include "cli/progress.h"
#include "cli/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

static void show_note(void *context, const char *note, int vital) {
    const struct command *command = context;
    if (vital || !command->quiet)
        say("%s", note);
}

/* NULL for standard output. /dev/stdout may lead to a regular file, which must not be replaced. */
static const char *output_path(const struct command *command) {
    const char *name = command->output;
    return !name || strcmp(name, "-") == 0 || strcmp(name, "/dev/stdout") == 0 ? NULL : name;
}

static bool wants_progress(const struct command *command) {
    if (command->progress != PROGRESS_ON_TERMINAL)
        return command->progress == PROGRESS_ALWAYS;
    /* A bar would garble the lines on a terminal, and whatever a reader of the pipe prints. */
    struct stat output;
    const bool writes = command->action & CALLS_THAT_WRITE;
    const bool has_the_screen = command->action & (CALL_VERIFY | CALL_ITERATE) ||
                                (writes && output_path(command)) ||
                                (fstat(STDOUT_FILENO, &output) == 0 && !S_ISFIFO(output.st_mode) &&
                                 !(writes && isatty(STDOUT_FILENO)));
    return !command->quiet && has_the_screen && isatty(STDERR_FILENO);
}

static permgen_status write_output(const struct command *command, permgen_job *job) {
    static const char stdout_name[] = "standard output";
    const char *path = output_path(command);
    signals_catch(job);
    permgen_status status;
    if (command->action == CALL_WRITE)
        status = path ? permgen_write_file(job, path)
                      : permgen_write_fd(job, STDOUT_FILENO, stdout_name);
    else
        status = (command->action == CALL_MERGE ? permgen_merge : permgen_decompress)(
            job, command->files, command->file_count, path ? path : stdout_name,
            path ? -1 : STDOUT_FILENO);
    progress_erase();
    if (!status && command->verbose)
        print_details(job);
    if (!status && !command->quiet)
        print_summary(job, stopwatch_seconds());
    return status;
}

static permgen_status act(const struct command *command, permgen_job *job) {
    permgen_status status = PERMGEN_OK;
    const char *answer = NULL;
    const bool json = command->is_given[OPTION_JSON];
    switch (command->action) {
    case CALL_ITERATE:
        return mount_job(job, command->action_value, command->quiet);
    case CALL_MEASURE:
        status = print_dry_run(job, output_path(command), json,
                               command->is_given[OPTION_POOL] || command->is_given[OPTION_ONE_OF]);
        break;
    case CALL_COUNT:
        status = permgen_count(job, &answer);
        break;
    case CALL_RANK:
        status = permgen_rank(job, command->action_value, &answer);
        break;
    case CALL_VERIFY:
        status = permgen_verify(job, command->files, command->file_count);
        progress_erase();
        if (!status && (json || !command->quiet))
            print_verified(job, command->file_count, json);
        break;
    default:
        status = write_output(command, job);
    }
    progress_erase();
    if (answer)
        puts(answer);
    return report(job, status);
}

static void print_version(void) {
    printf("permgen %s\nCUDA: %s\nUnicode: %s\nFUSE: %s\n", permgen_version(),
           permgen_has_cuda() ? "built in" : "not built in", permgen_unicode_version(),
           fuse_is_built_in ? "built in" : "not built in");
}

static permgen_status carry_out(struct command *command, permgen_job *job, char **arguments) {
    permgen_status status = parse_arguments(command, job, arguments);
    if (status)
        return status;
    permgen_on_note(job, show_note, command);
    if (wants_progress(command))
        permgen_on_progress(job, progress_show, NULL);
    if (command->is_given[OPTION_HELP])
        print_help(command->wants_short_help);
    else if (command->is_given[OPTION_VERSION])
        print_version();
    else
        status = act(command, job);
    /* Ctrl-C ends the reader of a pipe too, and that may be noticed first. */
    if (status == PERMGEN_CLOSED_PIPE && signals_have_come())
        say("%s", permgen_message(job));
    signals_release();
    if (status == PERMGEN_CLOSED_PIPE)
        die_of_closed_pipe();
    if (!status && (fflush(stdout) != 0 || ferror(stdout))) {
        say("standard output: cannot write: %s", strerror(errno));
        return PERMGEN_FAILED;
    }
    return status;
}

/* Without this, the output could get a closed descriptor's number, and messages would land in it.
 * Input is opened for writing and output for reading, so that using them still fails. */
static void reserve_standard_descriptors(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int count, char **arguments) {
    static char message_buffer[BUFSIZ];
    stopwatch_start();
    reserve_standard_descriptors();
    setvbuf(stderr, message_buffer, _IOLBF, sizeof message_buffer);
    signal(SIGXFSZ, SIG_IGN);
    /* CUDA opens eight queues to the card by default, and each adds to its start and its stop. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", false);

    struct command command = {.files = calloc((size_t)count + 1, sizeof *command.files)};
    permgen_job *job = permgen_new();
    permgen_status status = PERMGEN_FAILED;
    if (job && command.files)
        status = carry_out(&command, job, arguments + (count > 0));
    else
        say("out of memory");
    permgen_free(job);
    free(command.files);
    return status == PERMGEN_OK          ? EXIT_SUCCESS
           : status == PERMGEN_BAD_USAGE ? EXIT_USAGE
                                         : EXIT_FAILURE;
}
