#include "base/lanes.h"

#include <stdlib.h>
#include <string.h>

static bool avx2;

/* Decided before main, so that threads only ever read it. */
static __attribute__((constructor)) void detect(void)
{
#ifdef __x86_64__
    const char *choice = getenv("FEM_SIMD");
    __builtin_cpu_init();
    avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           !(choice && strcmp(choice, "portable") == 0);
#endif
}

bool fem_use_avx2(void)
{
    return avx2;
}

const char *fem_simd_name(void)
{
#ifdef __aarch64__
    return "neon";
#else
    return avx2 ? "avx2" : "portable";
#endif
}
