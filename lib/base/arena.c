#include "base/arena.h"

#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

enum { SMALLEST_CLASS = 6 };

/* Stands before the caller's bytes. */
typedef struct fem_arena_block {
    _Alignas(max_align_t) size_t size_class; /* 0 unless it is scratch */
    union {
        size_t size;                  /* in use: what was asked for */
        struct fem_arena_block *next; /* spare */
    };
} block;

static void lock(fem_arena *arena)
{
    while (atomic_exchange_explicit(&arena->locked, true, memory_order_acquire))
        continue;
}

static void unlock(fem_arena *arena)
{
    atomic_store_explicit(&arena->locked, false, memory_order_release);
}

static void release(fem_arena *arena, block *own)
{
    ASAN_UNPOISON_MEMORY_REGION(own + 1, own->size_class ? (size_t)1 << own->size_class : 0);
    if (arena->host.release)
        arena->host.release(arena->host.user, own);
    else
        free(own);
}

void *fem_arena_alloc(fem_arena *arena, size_t size, bool zeroed)
{
    size_t size_class = 0;
    block *own = NULL;
    if (arena->recycles) {
        for (size_class = SMALLEST_CLASS; (size_t)1 << size_class < size;)
            size_class++;
        lock(arena);
        if ((own = arena->spare[size_class]))
            arena->spare[size_class] = own->next;
        unlock(arena);
    }
    size_t bytes = sizeof *own + (size_class ? (size_t)1 << size_class : size);
    bool fresh = !own;
    if (fresh && arena->host.allocate)
        own = arena->host.allocate(arena->host.user, bytes);
    else if (fresh && (own = zeroed ? calloc(bytes, 1) : malloc(bytes)))
        fem_heap_note(own, bytes);
    if (!own)
        return NULL;
    *own = (block){size_class, .size = size};
    ASAN_POISON_MEMORY_REGION(own + 1, bytes - sizeof *own);
    ASAN_UNPOISON_MEMORY_REGION(own + 1, size);
    return zeroed && !fresh ? memset(own + 1, 0, size) : own + 1;
}

void *fem_arena_resize(fem_arena *arena, void *items, size_t size)
{
    void *moved = fem_arena_alloc(arena, size, false);
    if (!moved || !items)
        return moved;
    size_t old = ((block *)items - 1)->size;
    memcpy(moved, items, old < size ? old : size);
    fem_arena_free(arena, items);
    return moved;
}

void fem_arena_free(fem_arena *arena, void *items)
{
    block *own = (block *)items - 1;
    if (!own->size_class || !arena->recycles) {
        release(arena, own);
        return;
    }
    ASAN_POISON_MEMORY_REGION(items, (size_t)1 << own->size_class);
    lock(arena);
    own->next = arena->spare[own->size_class];
    arena->spare[own->size_class] = own;
    unlock(arena);
}

void fem_arena_trim(fem_arena *arena)
{
    for (size_t i = 0; i < sizeof arena->spare / sizeof(void *); i++)
        for (block *own; (own = arena->spare[i]); release(arena, own))
            arena->spare[i] = own->next;
}
