#include "common/fuzz.h"

#include "base/lines.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static char *scratch;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void empty_scratch(void)
{
    DIR *folder = opendir(scratch);
    require(folder != NULL);
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

static void remove_scratch(void)
{
    empty_scratch();
    rmdir(scratch);
}

void fuzz_expect_message(fem_status status, const fem_error *err)
{
    require(status == FEM_OK || err->message[0] != '\0');
}

char *fuzz_write(const char *name, const void *data, size_t size)
{
    if (!scratch) {
        const char *parent = getenv("TMPDIR");
        scratch = fem_format("%s/fuzz-XXXXXX", parent ? parent : "/tmp");
        require(mkdtemp(scratch) != NULL && atexit(remove_scratch) == 0);
    }
    char *path = fem_format("%s/%s", scratch, name);
    unlink(path); /* some file systems flush a file that is written over */
    FILE *file = fopen(path, "wb");
    require(file && (size == 0 || fwrite(data, size, 1, file) == 1) && fclose(file) == 0);
    return path;
}

size_t fuzz_split(const uint8_t *data, size_t size, const uint8_t **rest, size_t *rest_size)
{
    const uint8_t *mark = size ? memchr(data, '\f', size) : NULL;
    *rest = mark ? mark + 1 : data;
    *rest_size = mark ? size - (size_t)(*rest - data) : 0;
    return mark ? (size_t)(mark - data) : size;
}

char *fuzz_write_stream(const uint8_t *data, size_t size)
{
    enum { SIGNATURE = 16, HEADER = 32 };
    uint8_t *bytes = fem_copy(data, size, 1);
    for (size_t at = SIGNATURE; at + HEADER <= size;) {
        uint64_t head[4];
        uint8_t *payload = bytes + at + HEADER;
        memcpy(head, bytes + at, HEADER);
        size_t length = FEM_MIN(head[1], size - at - HEADER);
        for (size_t i = 0; i + 8 <= length; i += 8)
            if (memcmp(payload + i, "sources", 8) == 0)
                payload[i] = 'S';
        head[2] = XXH3_64bits(payload, length);
        head[3] = XXH3_64bits(head, 3 * sizeof *head);
        memcpy(bytes + at, head, HEADER);
        at += HEADER + length + (memcmp(head, "END ", 4) == 0 ? SIGNATURE : 0);
    }
    char *path = fuzz_write("f.fem", bytes, size);
    free(bytes);
    return path;
}

static bool ends_process(const char *word)
{
    return !strcmp(word, "-h") || !strcmp(word, "--help") || !strcmp(word, "--version");
}

static void run_in_scratch(int argc, char **argv)
{
    int home = open(".", O_RDONLY);
    require(home >= 0 && chdir(scratch) == 0 && freopen("solid.fem", "rb", stdin) != NULL);
    int status = fuzz_program(argc, argv);
    require(status >= FEM_OK && status <= FEM_NUMERICAL && fchdir(home) == 0);
    close(home);
    empty_scratch();
}

void fuzz_command(const uint8_t *data, size_t size)
{
    static fem_text solid;
    fem_error err;
    require(solid.items || fem_read_file(&solid, "tests/fixtures/v1/solid.fem", &err) == FEM_OK);
    free(fuzz_write("solid.fem", solid.items, solid.count));
    const uint8_t *file;
    size_t file_size, length = fuzz_split(data, size, &file, &file_size);
    free(fuzz_write("f", file, file_size));

    /* Without slashes, no argument names a file outside the scratch folder. */
    char *line = FEM_NEW(char, length + 1), *rest = line;
    for (size_t i = 0; i < length; i++)
        line[i] = (char)(data[i] == '/' ? '_' : data[i]);
    FEM_LIST(char *) words = {0};
    FEM_PUSH(words, line + length);
    for (char *word; (word = strsep(&rest, " \n"));)
        if (word[0] && !ends_process(word))
            FEM_PUSH(words, word);
    FEM_PUSH(words, NULL);
    run_in_scratch((int)words.count - 1, words.items);
    free(words.items);
    free(line);
}
