#include "tool/inputs.h"

#include "base/memory.h"
#include "tool/path.h"

#include <string.h>
#include <unistd.h>

/* Global, because files are read at any depth of the library. */
static FEM_LIST(struct stat) inputs;

/* The time tells an input from a later file that was given its inode. */
static bool matches(const struct stat *a, const struct stat *b)
{
    return fem_same_inode(a, b) && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

void fem_input_note(const char *path)
{
    struct stat file;
    bool named = path && strcmp(path, "-") != 0;
    if ((named ? stat(path, &file) : fstat(STDIN_FILENO, &file)) == 0 && S_ISREG(file.st_mode))
        FEM_PUSH(inputs, file);
}

void fem_input_forget(const char *path)
{
    struct stat file;
    for (size_t i = stat(path, &file) == 0 ? inputs.count : 0; i-- > 0;)
        if (matches(&inputs.items[i], &file))
            inputs.items[i] = inputs.items[--inputs.count];
}

void fem_input_forget_all(void)
{
    inputs.count = 0;
}

bool fem_is_input(const struct stat *file)
{
    for (size_t i = 0; i < inputs.count; i++)
        if (matches(&inputs.items[i], file))
            return true;
    return false;
}
