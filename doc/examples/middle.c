/* Counts a word's permutations, and prints three from a given position on.
 *
 *     cc middle.c $(pkg-config --cflags --libs permgen) -o middle
 *     ./middle abcdefghijklmnopqrstuvwxyz 2e26 */
#include <permgen.h>
#include <stdio.h>

static permgen_status show(permgen_job *job, const char *word, const char *position) {
    const char *count, *text;
    size_t size;
    permgen_status status;
    if ((status = permgen_add_word(job, word)) || (status = permgen_count(job, &count)))
        return status;
    printf("%s lines\n", count);

    if ((status = permgen_set(job, "skip", position)) || (status = permgen_set(job, "limit", "3")))
        return status;
    while (!(status = permgen_next_lines(job, &text, &size)) && size)
        fwrite(text, 1, size, stdout);
    return status;
}

int main(int count, char **arguments) {
    permgen_job *job = count == 3 ? permgen_new() : NULL;
    if (!job)
        return 2;
    const permgen_status status = show(job, arguments[1], arguments[2]);
    if (status != PERMGEN_OK)
        fprintf(stderr, "%s\n", permgen_message(job));
    permgen_free(job);
    return status != PERMGEN_OK;
}
