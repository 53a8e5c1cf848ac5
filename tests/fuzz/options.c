/* Option values: each line is "name" or "name=value", and a name that starts with + adds a join or
 * a --one-of. The job that they make must then count as many lines as it gives. */
#include "fuzz.h"
#include "permgen.h"

#include <string.h>

enum { MOST_DIGITS = 4 }; /* --repeat can make more lines than there is time for */

static permgen_status apply(permgen_job *job, const char *name, char *value) {
    if (value && strcmp(name, "+join") == 0)
        return permgen_add_join(job, value);
    if (!value || strcmp(name, "+one-of") != 0)
        return permgen_set(job, name, value);
    for (char *end = value; (end = strchr(end, '/'));)
        *end = '\n';
    INSIST(!permgen_add_list(job, value, strlen(value), "list"));
    return permgen_make_one_of(job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *const text = strndup((const char *)data, size), *rest = text;
    permgen_job *job = permgen_new();
    INSIST(text && job && !permgen_add_word(job, "añ, a") && !permgen_add_word(job, "b c"));
    for (char *value; (value = strsep(&rest, "\n"));) {
        const char *name = strsep(&value, "=");
        INSIST(!apply(job, name, value) == !*permgen_message(job));
    }
    const char *answer;
    INSIST(!permgen_rank(job, "b-c", &answer) == (answer != NULL));
    if (permgen_count(job, &answer) == PERMGEN_OK && strlen(answer) <= MOST_DIGITS) {
        unsigned long lines = strtoul(answer, NULL, 10);
        permgen_status status;
        while (!(status = permgen_next_lines(job, &answer, &size)) && size)
            while (size)
                lines -= answer[--size] == '\n';
        INSIST(status == PERMGEN_BAD_USAGE || (!status && !lines));
    }
    permgen_free(job);
    free(text);
    return 0;
}
