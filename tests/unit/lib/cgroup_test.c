#include "base/cgroup.h"
#include "base/text.h"
#include "common/testing.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

static int make_root(void **state)
{
    const char *scratch = getenv("TMPDIR");
    *state = fem_format("%s/cgroup-XXXXXX", scratch ? scratch : "/tmp");
    return mkdtemp(*state) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *walk)
{
    (void)about, (void)type, (void)walk;
    return remove(path);
}

static int remove_root(void **state)
{
    int status = nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return status;
}

static void put(const char *root, const char *name, const char *text)
{
    char *path = fem_format("%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        (void)mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    EXPECT(file);
    fputs(text, file);
    EXPECT(fclose(file) == 0);
    free(path);
}

static void test_the_least_quota_of_nested_groups_counts(void **state)
{
    const char *root = *state;
    EXPECT(fem_cgroup_cores(root) == SIZE_MAX);
    put(root, "proc/self/mountinfo",
        "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
        "30 20 0:26 / /my\\040groups rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
    put(root, "proc/self/cgroup", "0::/pods/a:b\n");
    put(root, "my groups/pods/a:b/cpu.max", "max 100000\n");
    put(root, "my groups/pods/other/cpu.max", "100000 100000\n");
    EXPECT(fem_cgroup_cores(root) == SIZE_MAX);
    put(root, "my groups/cpu.max", "800000 100000\n");
    EXPECT(fem_cgroup_cores(root) == 8);
    put(root, "my groups/pods/cpu.max", "125000 50000\n");
    put(root, "my groups/pods/a:b/cpu.max", "400000 100000\n");
    EXPECT(fem_cgroup_cores(root) == 3);
    put(root, "my groups/pods/a:b/cpu.max", "1000 100000\n");
    EXPECT(fem_cgroup_cores(root) == 1);
}

static void test_version_1_mounted_from_the_containers_own_group(void **state)
{
    const char *root = *state;
    put(root, "proc/self/mountinfo",
        "31 20 0:27 /docker/c /cg/cpuset ro - cgroup cgroup rw,cpuset\n"
        "32 20 0:28 /docker/c /cg/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
        "33 20 0:29 / /cg/unified ro - cgroup2 cgroup2 rw\n");
    put(root, "proc/self/cgroup", "5:cpuset:/elsewhere\n4:cpu,cpuacct:/docker/c/job\n0::/\n");
    put(root, "cg/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put(root, "cg/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    EXPECT(fem_cgroup_cores(root) == SIZE_MAX);
    put(root, "cg/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
    EXPECT(fem_cgroup_cores(root) == 4);
    put(root, "cg/cpu,cpuacct/job/cpu.cfs_period_us", "50000\n");
    put(root, "cg/cpu,cpuacct/job/cpu.cfs_quota_us", "100000\n");
    EXPECT(fem_cgroup_cores(root) == 2);
    put(root, "proc/self/cgroup", "4:cpu,cpuacct:/docker/cc\n");
    EXPECT(fem_cgroup_cores(root) == SIZE_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_the_least_quota_of_nested_groups_counts, make_root,
                                        remove_root),
        cmocka_unit_test_setup_teardown(test_version_1_mounted_from_the_containers_own_group,
                                        make_root, remove_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
