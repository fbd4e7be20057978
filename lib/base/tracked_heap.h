/* An allocator that knows all its blocks. So it can free them at once, or copy them and later put
 * them back at the same addresses, whatever structures and pointers they hold. */
#ifndef FEM_BASE_TRACKED_HEAP_H
#define FEM_BASE_TRACKED_HEAP_H

#include "base/arena.h"

/* Starts as {host}. */
typedef struct {
    fem_allocator host; /* its blocks need not be zeroed */
    atomic_bool locked;
    struct fem_tracked_block *first;
    size_t count, bytes; /* of the blocks in use */
} fem_tracked_heap;

/* Several threads may use it at once, but none during the other calls here. */
fem_allocator fem_tracked_allocator(fem_tracked_heap *heap);
void fem_tracked_clear(fem_tracked_heap *heap);

/* A copy of all the blocks in use. Until it is freed, none of them goes back to the host. */
typedef struct fem_heap_image fem_heap_image;

/* NULL if the host has no memory. */
fem_heap_image *fem_image_take(fem_tracked_heap *heap);
/* Frees the blocks that are newer than the image. It allocates nothing. */
void fem_image_restore(fem_tracked_heap *heap, const fem_heap_image *image);
void fem_image_free(fem_tracked_heap *heap, fem_heap_image *image);

#endif
