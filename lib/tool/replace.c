#include "tool/replace.h"

#include "tool/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

bool fem_is_read_only(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && (!(about.st_mode & 0222) || access(path, W_OK) != 0);
}

static bool inherit_access_list(int descriptor, const char *old)
{
    static const char name[] = "system.posix_acl_access";
    char list[4096];
    ssize_t size = getxattr(old, name, list, sizeof list);
    if (size < 0)
        return errno != ERANGE;
    return fsetxattr(descriptor, name, list, (size_t)size, 0) == 0;
}

bool fem_inherit_attributes(int descriptor, const char *old)
{
    struct stat was, is;
    if (stat(old, &was) != 0 || fstat(descriptor, &is) != 0)
        return true;
    bool group = is.st_gid == was.st_gid || fchown(descriptor, (uid_t)-1, was.st_gid) == 0;
    fchmod(descriptor, was.st_mode & 0777);
    bool list = inherit_access_list(descriptor, old);
    bool owner = is.st_uid == was.st_uid || fchown(descriptor, was.st_uid, (gid_t)-1) == 0;
    return group && list && owner && was.st_nlink <= 1;
}

static bool copy_over(int to, int from)
{
    struct stat old, fresh;
    if (fstat(to, &old) != 0 || fstat(from, &fresh) != 0)
        return false;
    int cause = fresh.st_size > 0 ? posix_fallocate(to, 0, fresh.st_size) : 0;
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG) {
        if (ftruncate(to, old.st_size) == 0)
            errno = cause;
        return false;
    }
    return fem_scratch_copy(from, to) && ftruncate(to, fresh.st_size) == 0;
}

bool fem_overwrite(const char *old, const char *fresh)
{
    int from = open(fresh, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return false;
    sigset_t before = fem_signals_block();
    int to = open(old, O_WRONLY | O_CLOEXEC);
    bool done = to >= 0 && copy_over(to, from);
    if (to >= 0 && close(to) != 0)
        done = false;
    close(from);
    fem_signals_restore(before);
    return done;
}
