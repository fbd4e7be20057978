#include "base/memory.h"

#include "base/context.h"
#include "base/heap.h"

#include <string.h>

enum { CACHE_LINE = 64 };

static void (*exhaustion_handler)(size_t bytes);

void fem_on_exhaustion(void (*handler)(size_t bytes))
{
    exhaustion_handler = handler;
}

static void *checked(void *block, size_t bytes)
{
    if (block && !fem_context_arena())
        fem_heap_note(block, bytes);
    if (block)
        return block;
    fem_context_escape();
    if (exhaustion_handler)
        exhaustion_handler(bytes);
    abort();
}

/* At least 1, so that an empty array is still a block. */
static size_t byte_count(size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX - CACHE_LINE)
        checked(NULL, SIZE_MAX);
    return bytes ? bytes : 1;
}

void *fem_alloc(size_t count, size_t size)
{
    size_t bytes = byte_count(count, size);
    fem_arena *arena = fem_context_arena();
    return checked(arena ? fem_arena_alloc(arena, bytes, true) : calloc(bytes, 1), bytes);
}

void *fem_resize(void *items, size_t count, size_t size)
{
    size_t bytes = byte_count(count, size);
    fem_arena *arena = fem_context_arena();
    return checked(arena ? fem_arena_resize(arena, items, bytes) : realloc(items, bytes), bytes);
}

void fem_free(void *items)
{
    fem_arena *arena = fem_context_arena();
    if (arena && items)
        fem_arena_free(arena, items);
    else
        free(items);
}

void *fem_copy(const void *items, size_t count, size_t size)
{
    void *copy = fem_resize(NULL, count, size);
    if (count > 0)
        memcpy(copy, items, count * size);
    return copy;
}

void *fem_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    size_t doubled = FEM_MAX(2 * *capacity, 8), room = FEM_MAX(wanted, doubled);
    items = fem_resize(items, room, size);
    *capacity = room; /* only now, so that a list which cannot grow stays valid */
    return items;
}

void *fem_pool_adopt(fem_pool *pool, void *block)
{
    FEM_PUSH(*pool, block);
    return block;
}

static void *adopt_aligned(fem_pool *pool, void *block)
{
    return (char *)fem_pool_adopt(pool, block) +
           (CACHE_LINE - (uintptr_t)block % CACHE_LINE) % CACHE_LINE;
}

/* calloc leaves big blocks untouched until they are used, which aligned_alloc and memset would not.
 */
void *fem_pool_alloc(fem_pool *pool, size_t count, size_t size)
{
    return adopt_aligned(pool, fem_alloc(byte_count(count, size) + CACHE_LINE, 1));
}

void *fem_pool_reserve(fem_pool *pool, size_t count, size_t size)
{
    return adopt_aligned(pool, fem_resize(NULL, byte_count(count, size) + CACHE_LINE, 1));
}

void fem_pool_free(fem_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        fem_free(pool->items[i]);
    fem_free(pool->items);
    *pool = (fem_pool){0};
}
