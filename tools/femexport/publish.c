#include "output_set.h"

#include "manifest.h"

#include "base/text.h"
#include "tool/replace.h"
#include "tool/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct {
    manifest earlier;
    manifest next;  /* this export's files, and the earlier ones that stay */
    fem_pool stale; /* the paths of the earlier ones that go */
} plan;

fem_status publish_refuse(const char *path, fem_error *err)
{
    return fem_fail(err, FEM_USAGE,
                    "this export would replace %s, which is not as femexport wrote it: move it, or "
                    "give -o another name",
                    path);
}

static fem_status plan_output(plan *p, const output_set *files, const fem_output *output,
                              fem_error *err)
{
    const char *suffix = output->name + strlen(files->stem);
    const manifest_entry *earlier = manifest_find(&p->earlier, suffix);
    uint64_t fresh = 0, old = 0;
    if (!output->temporary || !manifest_hash_file(&fresh, output->temporary))
        return fem_fail(err, FEM_SYSTEM, "cannot read %s back: %s", output->name, strerror(errno));
    manifest_add(&p->next, suffix, fresh);
    if (strcmp(output->name, files->path) == 0 || access(output->name, F_OK) != 0)
        return FEM_OK;
    if (manifest_hash_file(&old, output->name) &&
        (old == fresh || (earlier && old == earlier->hash)))
        return FEM_OK;
    return publish_refuse(output->name, err);
}

static bool is_frame(const output_set *files, const char *suffix)
{
    size_t digits = suffix[0] == '_' ? strspn(suffix + 1, "0123456789") : 0;
    return files->sequence && digits > 0 && suffix[1 + digits] == '.' &&
           strcmp(suffix + 2 + digits, files->sequence) == 0;
}

/* Removes earlier frames, except those that the user has since changed or protected. */
static void plan_leftovers(plan *p, const output_set *files)
{
    manifest_sort(&p->next);
    size_t written = p->next.count;
    for (size_t i = 0; i < p->earlier.count; i++) {
        const manifest_entry *entry = &p->earlier.items[i];
        if (manifest_find(&(manifest){.items = p->next.items, .count = written}, entry->suffix))
            continue;
        char *path = fem_format("%s%s", files->stem, entry->suffix);
        uint64_t hash = 0;
        if (is_frame(files, entry->suffix) && !fem_is_read_only(path) &&
            manifest_hash_file(&hash, path) && hash == entry->hash) {
            fem_pool_adopt(&p->stale, path);
            continue;
        }
        if (access(path, F_OK) == 0)
            manifest_add(&p->next, entry->suffix, entry->hash);
        free(path);
    }
    manifest_sort(&p->next);
}

static fem_status make_plan(plan *p, const output_set *files, const char *manifest_path,
                            fem_error *err)
{
    FEM_TRY(manifest_read(&p->earlier, manifest_path, err));
    for (size_t i = 0; i < files->outputs.count; i++)
        FEM_TRY(plan_output(p, files, &files->outputs.items[i], err));
    plan_leftovers(p, files);
    return FEM_OK;
}

static fem_status commit(const plan *p, output_set *files, const char *manifest_path,
                         fem_error *err)
{
    fem_output list = {0};
    FEM_TRY(fem_output_open(&list, manifest_path, FEM_OUTPUT_TEXT, err));
    manifest_write(&p->next, list.file);
    fem_status status = fem_output_finish(&list, err);
    sigset_t before = fem_signals_block();
    for (size_t i = files->outputs.count; i-- > 0;)
        status = fem_output_close(&files->outputs.items[i], status, err);
    for (size_t i = 0; i < p->stale.count && status == FEM_OK; i++)
        if (unlink(p->stale.items[i]) != 0)
            status = fem_fail(err, FEM_SYSTEM, "cannot remove %s, of an earlier sequence: %s",
                              (const char *)p->stale.items[i], strerror(errno));
    status = fem_output_close(&list, status, err);
    fem_signals_restore(before);
    return status;
}

/* Serialises exports to one folder, so that the files are all of one export. The wait is bounded,
 * since a script may hold the lock and run this program under flock(1). */
static int lock_folder(const char *folder)
{
    enum { PAUSE_MICROSECONDS = 10000, MAX_PAUSES = 1000 };
    int lock = open(*folder ? folder : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int i = 0; lock >= 0 && i < MAX_PAUSES; i++) {
        if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            break;
        usleep(PAUSE_MICROSECONDS);
    }
    return lock;
}

fem_status publish_files(output_set *files, fem_error *err)
{
    char *folder = fem_format("%.*s", (int)(files->base_name - files->stem), files->stem);
    char *manifest_path = fem_format("%s.%s.femexport", folder, files->base_name);
    int lock = lock_folder(folder);
    plan p = {0};
    fem_status status = make_plan(&p, files, manifest_path, err);
    if (status == FEM_OK)
        status = commit(&p, files, manifest_path, err);
    if (lock >= 0)
        close(lock);
    fem_pool_free(&p.stale);
    manifest_free(&p.next);
    manifest_free(&p.earlier);
    free(manifest_path);
    free(folder);
    return status;
}
