/* Seeded random numbers (SplitMix64): the same on every machine. */
#ifndef FEM_BASE_RANDOM_H
#define FEM_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state; /* any seed */
} fem_random;

/* Scrambles the bits of a key; also a good hash. */
static inline uint64_t fem_mix(uint64_t key)
{
    key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9U;
    key = (key ^ (key >> 27)) * 0x94d049bb133111ebU;
    return key ^ (key >> 31);
}

static inline uint64_t fem_random_bits(fem_random *random)
{
    random->state += 0x9e3779b97f4a7c15U;
    return fem_mix(random->state);
}

/* Uniform in [low, high). */
static inline double fem_random_between(fem_random *random, double low, double high)
{
    return low + (high - low) * 0x1p-53 * (double)(fem_random_bits(random) >> 11);
}

#endif
