/* Allocation, growing lists, and pools that are released in one call.
 *
 * Nothing here returns NULL. When memory runs out, fem_context_try (base/context.h) abandons its
 * work. Outside that, the program's handler is called, which reports and ends the process. Check a
 * size that comes from the user before asking for it. */
#ifndef FEM_BASE_MEMORY_H
#define FEM_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define FEM_NONE UINT32_MAX /* an index that points nowhere */
#define FEM_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FEM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FEM_MAX(a, b) ((a) > (b) ? (a) : (b))

/* The handler must not return. Without one the process aborts. */
void fem_on_exhaustion(void (*handler)(size_t bytes));

/* All of these are released with fem_free(). Outside an arena (base/arena.h) that is free(). */
void *fem_alloc(size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */
void *fem_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void *fem_copy(const void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void fem_free(void *items);
#define FEM_NEW(type, count) ((type *)fem_alloc((count), sizeof(type)))

/* A list starts as {0} and is released with fem_free(list.items). The macros take the list itself
 * and evaluate it more than once. */
#define FEM_LIST(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
void *fem_grow(void *items, size_t *capacity, size_t wanted, size_t size)
    __attribute__((returns_nonnull));
#define FEM_ITEM_SIZE(list) (sizeof *(list).items) /* NOLINT(bugprone-sizeof-expression) */
#define FEM_RESERVE(list, wanted)                                                                  \
    ((void)((list).items && (wanted) <= (list).capacity                                            \
                ? (list).items                                                                     \
                : ((list).items =                                                                  \
                       fem_grow((list).items, &(list).capacity, (wanted), FEM_ITEM_SIZE(list)))))
#define FEM_PUSH(list, ...)                                                                        \
    (FEM_RESERVE(list, (list).count + 1), (list).items[(list).count] = (__VA_ARGS__),              \
     (void)(list).count++)

typedef FEM_LIST(uint32_t) fem_indices;

/* Owns any number of blocks. Starts as {0}. */
typedef FEM_LIST(void *) fem_pool;

/* Zeroed, and aligned to a cache line. */
void *fem_pool_alloc(fem_pool *pool, size_t count, size_t size) __attribute__((returns_nonnull));
/* The same, but not zeroed. */
void *fem_pool_reserve(fem_pool *pool, size_t count, size_t size) __attribute__((returns_nonnull));
/* Hands a block from fem_alloc() over to the pool, and returns it. */
void *fem_pool_adopt(fem_pool *pool, void *block);
void fem_pool_free(fem_pool *pool);
#define FEM_TAKE(pool, type, count) ((type *)fem_pool_alloc((pool), (count), sizeof(type)))

#endif
