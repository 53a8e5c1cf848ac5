/* getopt_long() is not used because it takes abbreviations, which a later option could break. */
#include "cli/arguments.h"

#include "cli/messages.h"

#include <string.h>
#include <unistd.h>

enum effect {
    FOR_JOB,    /* goes to the library, and describes words, lines or their encoding */
    FOR_TOOL,   /* goes to the library, and suits --merge too */
    FOR_VERIFY, /* goes to the library, and suits --verify alone */
    ADD_WORD,
    SET_OUTPUT,
    SET_ACTION,
    SET_JSON,
    SET_QUIET,
    SET_VERBOSE,
    SET_PROGRESS,
};

/* The actions under which check_bearing() objects to an option that has no bearing on them. */
enum {
    ON_VERIFY = 1 << VERIFY,
    ON_DECOMPRESS = 1 << DECOMPRESS,
    ON_MOUNT = 1 << MOUNT,
    ON_ALL = ON_VERIFY | ON_DECOMPRESS | ON_MOUNT,
};

struct option {
    const char *name;
    char letter;
    bool has_value;
    enum effect effect;
    int choice;     /* the action, or the choice of progress */
    unsigned bears; /* on which of those actions */
};

static const struct option options[] = {
    {"word", 'w', true, ADD_WORD, 0, ON_MOUNT},
    {"bytes", 0, false, FOR_JOB, 0, ON_MOUNT},
    {"tokens", 0, false, FOR_JOB, 0, ON_MOUNT},
    {"separator", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"encoding", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"verbatim", 0, false, FOR_JOB, 0, ON_MOUNT},
    {"min-word-length", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"max-word-length", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"skip-anagrams", 0, false, FOR_JOB, 0, ON_MOUNT},
    {"skip-bad-lines", 0, false, FOR_JOB, 0, ON_MOUNT},
    {"pool", 0, false, FOR_JOB, 0, ON_MOUNT},
    {"comment", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"take", 'k', true, FOR_JOB, 0, ON_MOUNT},
    {"join", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"keep-duplicates", 0, false, FOR_JOB, 0, ON_MOUNT},
    {"starts-with", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"repeat", 0, false, FOR_JOB, 0, ON_MOUNT},
    {"keep-order", 0, false, FOR_JOB, 0, ON_MOUNT},
    {"prefix", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"suffix", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"require", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"place", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"min-length", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"max-length", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"skip", 's', true, FOR_JOB, 0, ON_DECOMPRESS | ON_MOUNT},
    {"limit", 'l', true, FOR_JOB, 0, ON_DECOMPRESS | ON_MOUNT},
    {"shard", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"sample", 0, true, FOR_JOB, 0, 0},
    {"seed", 0, true, FOR_JOB, 0, ON_MOUNT},
    {"shuffle", 0, false, FOR_JOB, 0, ON_MOUNT},
    {"limit-bytes", 0, true, FOR_JOB, 0, ON_DECOMPRESS | ON_MOUNT},
    {"split-lines", 0, true, FOR_JOB, 0, 0},
    {"split-bytes", 0, true, FOR_JOB, 0, 0},
    {"output", 'o', true, SET_OUTPUT, 0, ON_DECOMPRESS},
    {"format", 0, true, FOR_TOOL, 0, ON_DECOMPRESS},
    {"level", 0, true, FOR_JOB, 0, 0},
    {"no-check", 0, false, FOR_JOB, 0, 0},
    {"single-frame", 0, false, FOR_JOB, 0, 0},
    {"resume", 0, false, FOR_JOB, 0, 0},
    {"force", 'f', false, FOR_TOOL, 0, ON_DECOMPRESS},
    {"no-space-check", 0, false, FOR_TOOL, 0, ON_DECOMPRESS},
    {"count", 0, false, SET_ACTION, COUNT, ON_ALL},
    {"keyspace", 0, false, SET_ACTION, COUNT, ON_ALL},
    {"dry-run", 'n', false, SET_ACTION, DRY_RUN, ON_ALL},
    {"rank", 0, true, SET_ACTION, RANK, ON_ALL},
    {"verify", 0, false, SET_ACTION, VERIFY, ON_ALL},
    {"quick", 0, false, FOR_VERIFY, 0, ON_VERIFY},
    {"merge", 0, false, SET_ACTION, MERGE, ON_ALL},
    {"decompress", 'd', false, SET_ACTION, DECOMPRESS, ON_ALL},
    {"mount", 0, true, SET_ACTION, MOUNT, ON_ALL},
    {"json", 0, false, SET_JSON, 0, ON_VERIFY},
    {"backend", 0, true, FOR_TOOL, 0, 0},
    {"threads", 'T', true, FOR_TOOL, 0, ON_VERIFY | ON_DECOMPRESS},
    {"memory", 0, true, FOR_TOOL, 0, ON_ALL},
    {"chunk-size", 0, true, FOR_JOB, 0, 0},
    {"max-blocks", 0, true, FOR_TOOL, 0, 0},
    {"progress", 0, false, SET_PROGRESS, PROGRESS_ALWAYS, ON_ALL},
    {"no-progress", 0, false, SET_PROGRESS, PROGRESS_NEVER, ON_ALL},
    {"quiet", 'q', false, SET_QUIET, 0, ON_ALL},
    {"verbose", 'v', false, SET_VERBOSE, 0, ON_ALL},
    {"help", 'h', false, SET_ACTION, HELP, ON_ALL},
    {"version", 'V', false, SET_ACTION, VERSION, ON_ALL},
    {0},
};

struct parser {
    struct command *command;
    permgen_job *job;
    char **next;
    bool is_given[sizeof options / sizeof *options];
};

static bool ends_parsing(enum action action) {
    return action == HELP || action == VERSION;
}

static permgen_status set_action(struct command *command, const struct option *option,
                                 const char *value) {
    const enum action action = (enum action)option->choice;
    if (command->action != WRITE && command->action != action && !ends_parsing(action))
        return complain("--%s cannot go with --%s", option->name, command->action_name);
    command->action = action;
    command->action_name = option->name;
    command->action_value = value;
    return PERMGEN_OK;
}

static permgen_status apply(struct parser *parser, const struct option *option, const char *value) {
    struct command *command = parser->command;
    if (option->has_value && !value) {
        if (!*parser->next)
            return complain("--%s: needs a value", option->name);
        value = *parser->next++;
    }
    if (!option->has_value && value)
        return complain("--%s: takes no value", option->name);
    if (!command->job_option && (option->effect == FOR_JOB || option->effect == ADD_WORD))
        command->job_option = option->name;

    parser->is_given[option - options] = true;
    command->is_pool |= strcmp(option->name, "pool") == 0;
    if (option->effect == FOR_VERIFY)
        command->verify_option = option->name;

    switch (option->effect) {
    case FOR_VERIFY:
    case FOR_JOB:
    case FOR_TOOL:
        return report(parser->job, permgen_set(parser->job, option->name, value));
    case ADD_WORD:
        command->has_words = true;
        return report(parser->job, permgen_add_word(parser->job, value));
    case SET_ACTION:
        return set_action(command, option, value);
    case SET_OUTPUT:
        command->output = value;
        break;
    case SET_JSON:
        command->json = true;
        break;
    case SET_QUIET:
    case SET_VERBOSE:
        command->quiet = option->effect == SET_QUIET;
        command->verbose = option->effect == SET_VERBOSE;
        break;
    case SET_PROGRESS:
        command->progress = (enum progress_choice)option->choice;
        break;
    }
    return PERMGEN_OK;
}

/* Whether what was typed is the name cut short, or the name with one slip. Anything looser would
 * lead from a guess, such as --ends-with, to an option that means something else. So would one
 * wrong letter in a short name: --seek is not --seed. */
static bool may_be_meant(const char *typed, size_t length, const char *name) {
    enum { LEAST_TYPED = 3, SHORT_NAME = 5 };
    const size_t name_length = strlen(name), shorter = length < name_length ? length : name_length;
    size_t start = 0, end = 0;
    while (start < shorter && typed[start] == name[start])
        start++;
    while (start + end < shorter && typed[length - 1 - end] == name[name_length - 1 - end])
        end++;
    const size_t typed_over = length - start - end, name_over = name_length - start - end;
    const bool is_swap = typed_over == 2 && name_over == 2 && typed[start] == name[start + 1] &&
                         typed[start + 1] == name[start];
    const bool is_wrong_letter = typed_over == 1 && name_over == 1 && name_length > SHORT_NAME;
    return length >= LEAST_TYPED &&
           (start == length || typed_over + name_over == 1 || is_swap || is_wrong_letter);
}

static permgen_status refuse_unknown(const char *typed, size_t length) {
    const char *meant = NULL;
    size_t candidates = 0;
    for (const struct option *option = options; option->name; option++) {
        if (may_be_meant(typed, length, option->name)) {
            meant = option->name;
            candidates++;
        }
    }
    if (candidates == 1)
        return complain("unknown option '--%.*s'; did you mean --%s?", (int)length, typed, meant);
    return complain("unknown option '--%.*s'", (int)length, typed);
}

static permgen_status parse_long(struct parser *parser, const char *typed) {
    const size_t length = strcspn(typed, "=");
    for (const struct option *option = options; option->name; option++)
        if (strlen(option->name) == length && strncmp(option->name, typed, length) == 0)
            return apply(parser, option, typed[length] ? typed + length + 1 : NULL);
    return refuse_unknown(typed, length);
}

static permgen_status parse_letters(struct parser *parser, const char *letters) {
    for (; *letters; letters++) {
        const struct option *option = options;
        while (option->name && option->letter != *letters)
            option++;
        if (!option->name)
            return complain("unknown option '-%c'", *letters);
        const permgen_status status =
            apply(parser, option, option->has_value && letters[1] ? letters + 1 : NULL);
        if (status || option->has_value)
            return status;
    }
    return PERMGEN_OK;
}

static permgen_status add_list(permgen_job *job, const char *name) {
    return report(job, strcmp(name, "-") == 0 ? permgen_add_fd(job, STDIN_FILENO, "standard input")
                                              : permgen_add_file(job, name));
}

/* Refuses an option that has no bearing on the action. --verify only gives a note, since scripts
 * may rely on that. */
static permgen_status check_bearing(const struct parser *parser) {
    const struct command *command = parser->command;
    const unsigned action = 1U << command->action & ON_ALL;
    for (const struct option *option = options; action && option->name; option++) {
        if (!parser->is_given[option - options] || option->bears & action)
            continue;
        if (command->action != VERIFY)
            return complain("--%s cannot go with --%s", command->action_name, option->name);
        if (!command->quiet)
            say("--%s has no bearing on --verify, and is ignored", option->name);
    }
    return PERMGEN_OK;
}

static bool names_standard_input(const struct command *command) {
    for (size_t i = 0; i < command->file_count; i++)
        if (strcmp(command->files[i], "-") == 0)
            return true;
    return false;
}

static permgen_status check_command(const struct command *command, permgen_job *job) {
    const enum action action = command->action;
    const bool is_file_tool = action == VERIFY || action == MERGE;
    if (command->json && action != DRY_RUN && action != VERIFY)
        return complain("--json needs --dry-run or --verify");
    if (command->verify_option && action != VERIFY)
        return complain("--%s needs --verify", command->verify_option);
    if (is_file_tool && !command->file_count)
        return complain("--%s needs the files that permgen wrote", command->action_name);
    if (action == DECOMPRESS && (!command->file_count || names_standard_input(command)))
        return complain("--decompress needs the files that permgen wrote; for a pipe, use zstd -d");
    if (action == MERGE && command->job_option)
        return complain("--merge cannot go with --%s", command->job_option);
    if (action == MERGE && !command->output)
        return complain("--merge needs -o NAME");
    if (command->file_count || command->has_words)
        return PERMGEN_OK;
    if (!isatty(STDIN_FILENO))
        return add_list(job, "-");
    print_short_usage();
    return PERMGEN_BAD_USAGE;
}

permgen_status parse_arguments(struct command *command, permgen_job *job, char **arguments) {
    struct parser parser = {command, job, arguments, {0}};
    bool only_files = false;
    while (*parser.next) {
        const char *argument = *parser.next++;
        permgen_status status = PERMGEN_OK;
        if (only_files || argument[0] != '-' || !argument[1]) {
            command->files[command->file_count++] = argument;
            status = add_list(job, argument);
        } else if (argument[1] != '-') {
            status = parse_letters(&parser, argument + 1);
        } else if (argument[2]) {
            status = parse_long(&parser, argument + 2);
        } else {
            only_files = true;
        }
        if (status || ends_parsing(command->action))
            return status;
    }
    const permgen_status status = check_bearing(&parser);
    return status ? status : check_command(command, job);
}
