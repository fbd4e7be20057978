/* The CPU quota of a container, from Linux control groups of version 1 or 2. */
#ifndef FEM_BASE_CGROUP_H
#define FEM_BASE_CGROUP_H

#include <stddef.h>

/* The least quota of this process's groups and their ancestors, in cores and rounded up, or
 * SIZE_MAX if there is none. `root` goes before every path: "" but in tests. */
size_t fem_cgroup_cores(const char *root);

#endif
