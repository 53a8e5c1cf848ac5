/* getopt_long() is not used because it takes abbreviations, which a later option could break. */
#include "cli/arguments.h"

#include "cli/messages.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct parser {
    struct command *command;
    permgen_job *job;
    char **next;
    bool reads_input, input_is_one_of;
};

static permgen_status set_action(struct command *command, const struct option *option,
                                 const char *value) {
    if (command->action_name && command->action != option->calls)
        return complain("--%s cannot go with --%s", option->name, command->action_name);
    command->action = option->calls;
    command->action_name = option->name;
    command->action_value = value;
    return PERMGEN_OK;
}

static permgen_status add_list(permgen_job *job, const char *name) {
    return report(job, strcmp(name, "-") == 0 ? permgen_add_fd(job, STDIN_FILENO, "standard input")
                                              : permgen_add_file(job, name));
}

/* Standard input can be added only once, so a second mention would make another list the unit. */
static permgen_status add_named_list(struct parser *parser, const char *name, bool is_one_of) {
    if (strcmp(name, "-") == 0) {
        if (parser->reads_input && (is_one_of || parser->input_is_one_of))
            return complain("--one-of: standard input cannot be read twice");
        parser->reads_input = true;
        parser->input_is_one_of = is_one_of;
    }
    if (is_one_of && !*name)
        return complain("--one-of: must not be empty");
    const permgen_status status = add_list(parser->job, name);
    return status || !is_one_of ? status : report(parser->job, permgen_make_one_of(parser->job));
}

static permgen_status apply(struct parser *parser, enum option_id id, const char *value) {
    const struct option *option = &option_table[id];
    struct command *command = parser->command;
    if (option->value_name && !value) {
        if (!*parser->next)
            return complain("--%s: needs a value", option->name);
        value = *parser->next++;
    }
    if (!option->value_name && value)
        return complain("--%s: takes no value", option->name);
    command->is_given[id] = true;

    if (id == OPTION_JOIN)
        return report(parser->job, permgen_add_join(parser->job, value));
    if (id < JOB_OPTIONS)
        return report(parser->job, permgen_set(parser->job, option->name, value));
    if (id == OPTION_WORD)
        return report(parser->job, permgen_add_word(parser->job, value));
    if (id == OPTION_ONE_OF)
        return add_named_list(parser, value, true);
    if (option->is_action)
        return set_action(command, option, value);
    if (id == OPTION_OUTPUT)
        command->output = value;
    if (id == OPTION_PROGRESS || id == OPTION_NO_PROGRESS)
        command->progress = id == OPTION_PROGRESS ? PROGRESS_ALWAYS : PROGRESS_NEVER;
    if (id == OPTION_QUIET || id == OPTION_VERBOSE) {
        command->quiet = id == OPTION_QUIET;
        command->verbose = id == OPTION_VERBOSE;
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
    for (enum option_id id = 0; id < ALL_OPTIONS; id++) {
        if (may_be_meant(typed, length, option_table[id].name)) {
            meant = option_table[id].name;
            candidates++;
        }
    }
    if (candidates == 1)
        return complain("unknown option '--%.*s'; did you mean --%s?", (int)length, typed, meant);
    return complain("unknown option '--%.*s'", (int)length, typed);
}

static permgen_status parse_long(struct parser *parser, const char *typed) {
    const size_t length = strcspn(typed, "=");
    for (enum option_id id = 0; id < ALL_OPTIONS; id++)
        if (strlen(option_table[id].name) == length &&
            strncmp(option_table[id].name, typed, length) == 0)
            return apply(parser, id, typed[length] ? typed + length + 1 : NULL);
    return refuse_unknown(typed, length);
}

static permgen_status parse_letters(struct parser *parser, const char *letters) {
    for (; *letters; letters++) {
        enum option_id id = 0;
        while (id < ALL_OPTIONS && option_table[id].letter != *letters)
            id++;
        if (id == ALL_OPTIONS)
            return complain("unknown option '-%c'", *letters);
        parser->command->wants_short_help = id == OPTION_HELP;
        const bool has_value = option_table[id].value_name;
        const permgen_status status =
            apply(parser, id, has_value && letters[1] ? letters + 1 : NULL);
        if (status || has_value)
            return status;
    }
    return PERMGEN_OK;
}

static permgen_status refuse_without_action(const struct option *option) {
    char actions[200] = "";
    size_t size = 0;
    for (enum option_id id = 0; id < ALL_OPTIONS; id++)
        if (option_table[id].is_action && option_table[id].calls & option->calls)
            size += (size_t)snprintf(actions + size, sizeof actions - size, "%s--%s",
                                     size ? " or " : "", option_table[id].name);
    return complain("--%s needs %s", option->name, actions);
}

/* An option that has no bearing on the action is a usage error, unless it is about resources or
 * messages. A question is about the command as a write, so it takes a write's options too. */
static permgen_status check_bearing(const struct command *command) {
    const bool is_question = command->action & (CALL_COUNT | CALL_MEASURE | CALL_RANK);
    const unsigned calls = command->action | (is_question ? CALL_WRITE : 0);
    for (enum option_id id = 0; id < ALL_OPTIONS; id++) {
        const struct option *option = &option_table[id];
        if (!command->is_given[id] || option->calls & calls || option->topic >= ON_RESOURCES)
            continue;
        return command->action_name
                   ? complain("--%s cannot go with --%s", command->action_name, option->name)
                   : refuse_without_action(option);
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
    const enum call action = command->action;
    if (action & (CALL_VERIFY | CALL_MERGE) && !command->file_count)
        return complain("--%s needs the files that permgen wrote", command->action_name);
    if (action == CALL_DECOMPRESS && (!command->file_count || names_standard_input(command)))
        return complain("--decompress needs the files that permgen wrote; for a pipe, use zstd -d");
    if (action == CALL_MERGE && !command->output)
        return complain("--merge needs -o NAME");
    if (command->file_count || command->is_given[OPTION_WORD] || command->is_given[OPTION_ONE_OF])
        return PERMGEN_OK;
    if (!isatty(STDIN_FILENO))
        return add_list(job, "-");
    print_short_usage();
    return PERMGEN_BAD_USAGE;
}

permgen_status parse_arguments(struct command *command, permgen_job *job, char **arguments) {
    struct parser parser = {command, job, .next = arguments};
    command->action = CALL_WRITE;
    bool only_files = false;
    while (*parser.next) {
        const char *argument = *parser.next++;
        permgen_status status = PERMGEN_OK;
        if (only_files || argument[0] != '-' || !argument[1]) {
            command->files[command->file_count++] = argument;
            status = add_named_list(&parser, argument, false);
        } else if (argument[1] != '-') {
            status = parse_letters(&parser, argument + 1);
        } else if (argument[2]) {
            status = parse_long(&parser, argument + 2);
        } else {
            only_files = true;
        }
        if (status || command->is_given[OPTION_HELP] || command->is_given[OPTION_VERSION])
            return status;
    }
    const permgen_status status = check_bearing(command);
    return status ? status : check_command(command, job);
}
