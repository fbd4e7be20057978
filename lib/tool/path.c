#include "tool/path.h"

#include "base/text.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; /* as in Linux */

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static char *resolve_folder(const char *path)
{
    const char *name = last_name(path);
    char *folder = fem_format("%.*s.", (int)(name - path), path), *real = realpath(folder, NULL);
    char *whole = real ? fem_format("%s/%s", real[1] ? real : "", name) : fem_format("%s", path);
    free(real);
    free(folder);
    return whole;
}

static int descriptor_of(const char *resolved)
{
    static const char *const folders[] = {"/dev/fd/*", "/proc/*/fd/*", "/proc/*/task/*/fd/*"};
    const char *name = last_name(resolved);
    size_t digits = strspn(name, "0123456789");
    for (size_t i = 0; digits > 0 && digits < 10 && !name[digits] && i < FEM_COUNT(folders); i++)
        if (fnmatch(folders[i], resolved, FNM_PATHNAME) == 0)
            return (int)strtol(name, NULL, 10);
    return -1;
}

char *fem_path_resolve(const char *path)
{
    char *at = resolve_folder(path), link[PATH_MAX];
    for (int links = 0; links < MAX_LINKS && descriptor_of(at) < 0; links++) {
        ssize_t length = readlink(at, link, sizeof link);
        if (length <= 0)
            break;
        int kept = link[0] == '/' ? 0 : (int)(last_name(at) - at);
        char *next = fem_format("%.*s%.*s", kept, at, (int)length, link);
        free(at);
        at = resolve_folder(next);
        free(next);
    }
    return at;
}

int fem_path_descriptor(const char *path)
{
    char *resolved = fem_path_resolve(path);
    int descriptor = descriptor_of(resolved);
    free(resolved);
    return descriptor;
}

bool fem_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool fem_same_file(const char *a, const char *b)
{
    struct stat about_a, about_b;
    if (!a || !b)
        return false;
    if (stat(a, &about_a) == 0 && stat(b, &about_b) == 0)
        return fem_same_inode(&about_a, &about_b);
    char *first = fem_path_resolve(a), *second = fem_path_resolve(b);
    bool same = strcmp(first, second) == 0;
    free(second);
    free(first);
    return same;
}
