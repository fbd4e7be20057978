/* Memory from a host's allocator, in which scratch is recycled.
 *
 * While a thread's context names an arena (base/context.h), all of base/memory.h draws on it, and a
 * block must be freed under the arena that it came from. */
#ifndef FEM_BASE_ARENA_H
#define FEM_BASE_ARENA_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* {0} is the C library's. Several threads may call it at once. */
typedef struct {
    void *(*allocate)(void *user, size_t size); /* zeroed and aligned, as by calloc; or NULL */
    void (*release)(void *user, void *block);
    void *user;
} fem_allocator;

/* Starts as {allocator}. */
typedef struct {
    fem_allocator host;
    /* While this is set, blocks are scratch: their sizes are powers of two, and a freed one is kept
     * for the next request. So work that repeats soon asks the host for nothing. */
    bool recycles;
    atomic_bool locked;
    struct fem_arena_block *spare[8 * sizeof(size_t)]; /* by the logarithm of their size */
} fem_arena;

/* NULL if the host has no memory. */
void *fem_arena_alloc(fem_arena *arena, size_t size, bool zeroed);
void *fem_arena_resize(fem_arena *arena, void *items, size_t size);
void fem_arena_free(fem_arena *arena, void *items);

/* Returns the spare blocks to the host. No other thread may be using the arena. */
void fem_arena_trim(fem_arena *arena);

#endif
