#include "index/seekable.h"

#include "tool/temporary.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool seekable_reopen(seekable_input *disk, const fem_reader *input)
{
    if (input->file || input->path_count > 1)
        return false;
    bool named = input->path_count == 1 && strcmp(input->paths[0], "-") != 0;
    /* Unlike a duplicate of the descriptor, this has a position of its own. */
    const char *path = named ? input->paths[0] : "/proc/self/fd/0";
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) ||
        (!named && lseek(STDIN_FILENO, 0, SEEK_CUR) != 0))
        return false;
    FILE *file = fopen(path, "rbe");
    disk->reader =
        (fem_reader){.file = file, .name = named ? path : "the input", .owns_file = file != NULL};
    return file != NULL;
}

fem_status seekable_make_spool(seekable_input *disk, fem_error *err)
{
    static const char name[] = "the copy of the input in $TMPDIR";
    disk->spool = (fem_writer){.name = name};
    FEM_TRY(fem_scratch_open(&disk->spool.file, err));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(disk->spool.file));
    FILE *reading = fopen(path, "rbe");
    disk->reader = (fem_reader){.file = reading, .name = name, .owns_file = reading != NULL};
    if (!reading)
        return fem_fail(err, FEM_SYSTEM, "cannot read %s: %s", name, strerror(errno));
    return FEM_OK;
}

void seekable_close(seekable_input *disk)
{
    if (disk->spool.file)
        fclose(disk->spool.file);
    fem_reader_close(&disk->reader);
    *disk = (seekable_input){0};
}
