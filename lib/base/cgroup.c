/* The files are described in cgroups(7) and proc_pid_mountinfo(5). */
#include "base/cgroup.h"

#include "base/lines.h"

#include <math.h>
#include <string.h>

/* The file's text, which is empty if it cannot be read; free() it. */
static char *read_text(const char *folder, const char *name)
{
    fem_text text = {0};
    fem_error ignored;
    char *path = fem_format("%s/%s", folder, name);
    if (fem_read_file(&text, path, &ignored) != FEM_OK)
        text.count = 0;
    FEM_PUSH(text, '\0');
    free(path);
    return text.items;
}

static bool lists_cpu(const char *names)
{
    char *enclosed = fem_format(",%s,", names);
    bool found = strstr(enclosed, ",cpu,") != NULL;
    free(enclosed);
    return found;
}

/* No limit is "max" in version 2, and -1 in version 1. */
static double quota_in(const char *folder, bool version2)
{
    char *quota = read_text(folder, version2 ? "cpu.max" : "cpu.cfs_quota_us"), *after;
    char *period = version2 ? NULL : read_text(folder, "cpu.cfs_period_us");
    double allowed = strtod(quota, &after), every = strtod(period ? period : after, NULL);
    free(quota);
    free(period);
    return allowed > 0 && every > 0 ? allowed / every : HUGE_VAL;
}

/* The path of this process's group in one hierarchy, or NULL; free() it. */
static char *own_group(const char *root, bool version2)
{
    char *text = read_text(root, "proc/self/cgroup"), *group = NULL;
    for (char *rest = text, *line; !group && (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line && (version2 ? !*controllers : lists_cpu(controllers)))
            group = fem_format("%s", line);
    }
    free(text);
    return group;
}

/* The kernel writes a space or a backslash in a path as a backslash and three octal digits. */
static char *unescape(char *path)
{
    char *to = path;
    for (const char *c = path; *c; c++) {
        if (*c == '\\' && strspn(c + 1, "01234567") >= 3) {
            *to++ = (char)((c[1] - '0') << 6 | (c[2] - '0') << 3 | (c[3] - '0'));
            c += 3;
        } else {
            *to++ = *c;
        }
    }
    *to = '\0';
    return path;
}

/* The mount at `point` shows the group `top` and those below it. */
static double quota_under(const char *root, const char *point, const char *top, bool version2)
{
    char *group = own_group(root, version2);
    size_t skipped = strcmp(top, "/") == 0 ? 0 : strlen(top);
    double least = HUGE_VAL;
    if (group && strncmp(group, top, skipped) == 0 && (!group[skipped] || group[skipped] == '/')) {
        char *folder = fem_format("%s%s%s/", root, point, group + skipped);
        char *below = folder + strlen(root) + strlen(point);
        for (char *slash; (slash = strrchr(below, '/'));) {
            *slash = '\0';
            least = fmin(least, quota_in(folder, version2));
        }
        free(folder);
    }
    free(group);
    return least;
}

/* A line is "ID PARENT DEVICE TOP POINT ... - TYPE SOURCE OPTIONS". */
static double quota_of_mount(const char *root, char *line)
{
    char *tail = strstr(line, " - cgroup"), *fields[5];
    if (!tail)
        return HUGE_VAL;
    bool version2 = strncmp(tail, " - cgroup2 ", strlen(" - cgroup2 ")) == 0;
    if (!version2 && !lists_cpu(strrchr(tail, ' ') + 1))
        return HUGE_VAL;
    for (size_t i = 0; i < FEM_COUNT(fields); i++)
        if (!(fields[i] = strsep(&line, " ")))
            return HUGE_VAL;
    return quota_under(root, unescape(fields[4]), unescape(fields[3]), version2);
}

size_t fem_cgroup_cores(const char *root)
{
    char *mounts = read_text(root, "proc/self/mountinfo");
    double least = HUGE_VAL;
    for (char *rest = mounts, *line; (line = strsep(&rest, "\n"));)
        least = fmin(least, quota_of_mount(root, line));
    free(mounts);
    return least < UINT32_MAX ? (size_t)fmax(1, ceil(least)) : SIZE_MAX;
}
