#include "manifest.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static const char HEADING[] = "# The files that femexport wrote here, and may replace.\n";

static FILE *open_regular(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "rbe") : NULL;
}

fem_status manifest_read(manifest *files, const char *path, fem_error *err)
{
    if (access(path, F_OK) != 0)
        return FEM_OK;
    FILE *file = open_regular(path);
    char line[512] = "";
    bool ours = file && (!fgets(line, sizeof line, file) || strcmp(line, HEADING) == 0);
    while (ours && fgets(line, sizeof line, file)) {
        char *end = NULL;
        line[strcspn(line, "\n")] = '\0';
        uint64_t hash = strtoull(line, &end, 16);
        if (*end == ' ' && !strchr(end, '/'))
            manifest_add(files, end + 1, hash);
    }
    if (file)
        fclose(file);
    manifest_sort(files);
    if (!ours)
        return fem_fail(err, FEM_USAGE,
                        "cannot read %s as femexport's list of its files: move it, or give -o "
                        "another name",
                        path);
    return FEM_OK;
}

void manifest_write(const manifest *files, FILE *file)
{
    fputs(HEADING, file);
    for (size_t i = 0; i < files->count; i++)
        if (!strchr(files->items[i].suffix, '\n'))
            fprintf(file, "%016" PRIx64 " %s\n", files->items[i].hash, files->items[i].suffix);
}

void manifest_add(manifest *files, const char *suffix, uint64_t hash)
{
    FEM_PUSH(*files, (manifest_entry){fem_format("%s", suffix), hash});
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const manifest_entry *)a)->suffix, ((const manifest_entry *)b)->suffix);
}

void manifest_sort(manifest *files)
{
    if (files->count > 0)
        qsort(files->items, files->count, sizeof *files->items, compare_entries);
}

const manifest_entry *manifest_find(const manifest *files, const char *suffix)
{
    manifest_entry key = {.suffix = (char *)suffix};
    return files->count ? bsearch(&key, files->items, files->count, sizeof key, compare_entries)
                        : NULL;
}

void manifest_free(manifest *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->items[i].suffix);
    free(files->items);
    *files = (manifest){0};
}

/* XXH3 of each block, seeded with the hash of those before it. */
bool manifest_hash_file(uint64_t *hash, const char *path)
{
    FILE *file = open_regular(path);
    if (!file)
        return false;
    char block[1 << 16];
    *hash = 0;
    for (size_t got = sizeof block; got == sizeof block;) {
        got = fread(block, 1, sizeof block, file);
        *hash = XXH3_64bits_withSeed(block, got, *hash);
    }
    bool whole = !ferror(file);
    fclose(file);
    return whole;
}
