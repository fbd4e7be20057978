#include "base/tracked_heap.h"

#include <stdlib.h>
#include <string.h>

/* An arena poisons the parts of its blocks that it has not given out. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

/* Stands before the caller's bytes. */
typedef struct fem_tracked_block {
    _Alignas(max_align_t) struct fem_tracked_block *previous;
    struct fem_tracked_block *next;
    size_t size;
    size_t holders; /* the images that have it, and one more while it is in use */
} block;

struct fem_heap_image {
    size_t count;
    block *blocks[]; /* followed by their bytes */
};

static void *take(const fem_tracked_heap *heap, size_t size, bool zeroed)
{
    if (!heap->host.allocate)
        return zeroed ? calloc(size, 1) : malloc(size);
    void *bytes = heap->host.allocate(heap->host.user, size);
    return bytes && zeroed ? memset(bytes, 0, size) : bytes;
}

static void give_back(const fem_tracked_heap *heap, void *bytes)
{
    if (heap->host.release)
        heap->host.release(heap->host.user, bytes);
    else
        free(bytes);
}

static void let_go(const fem_tracked_heap *heap, block *own)
{
    if (--own->holders > 0)
        return;
    ASAN_UNPOISON_MEMORY_REGION(own + 1, own->size);
    give_back(heap, own);
}

static void lock(fem_tracked_heap *heap)
{
    while (atomic_exchange_explicit(&heap->locked, true, memory_order_acquire))
        continue;
}

static void unlock(fem_tracked_heap *heap)
{
    atomic_store_explicit(&heap->locked, false, memory_order_release);
}

static void put_in_use(fem_tracked_heap *heap, block *own)
{
    own->holders++;
    lock(heap);
    own->previous = NULL;
    own->next = heap->first;
    if (own->next)
        own->next->previous = own;
    heap->first = own;
    heap->count++;
    heap->bytes += own->size;
    unlock(heap);
}

static void *allocate(void *user, size_t size)
{
    block *own = take(user, sizeof *own + size, true);
    if (!own)
        return NULL;
    own->size = size;
    put_in_use(user, own);
    return own + 1;
}

static void release(void *user, void *bytes)
{
    fem_tracked_heap *heap = user;
    block *own = (block *)bytes - 1;
    lock(heap);
    *(own->previous ? &own->previous->next : &heap->first) = own->next;
    if (own->next)
        own->next->previous = own->previous;
    heap->count--;
    heap->bytes -= own->size;
    unlock(heap);
    let_go(heap, own);
}

fem_allocator fem_tracked_allocator(fem_tracked_heap *heap)
{
    return (fem_allocator){allocate, release, heap};
}

void fem_tracked_clear(fem_tracked_heap *heap)
{
    for (block *own = heap->first, *next; own; own = next) {
        next = own->next;
        let_go(heap, own);
    }
    heap->first = NULL;
    heap->count = heap->bytes = 0;
}

fem_heap_image *fem_image_take(fem_tracked_heap *heap)
{
    fem_heap_image *image =
        take(heap, sizeof *image + heap->count * sizeof(void *) + heap->bytes, false);
    if (!image)
        return NULL;
    char *cursor = (char *)(image->blocks + heap->count);
    image->count = 0;
    for (block *own = heap->first; own; cursor += own->size, own = own->next) {
        own->holders++;
        image->blocks[image->count++] = own;
        ASAN_UNPOISON_MEMORY_REGION(own + 1, own->size);
        memcpy(cursor, own + 1, own->size);
    }
    return image;
}

void fem_image_restore(fem_tracked_heap *heap, const fem_heap_image *image)
{
    fem_tracked_clear(heap);
    const char *cursor = (const char *)(image->blocks + image->count);
    for (size_t i = 0; i < image->count; cursor += image->blocks[i++]->size) {
        block *own = image->blocks[i];
        put_in_use(heap, own);
        ASAN_UNPOISON_MEMORY_REGION(own + 1, own->size);
        memcpy(own + 1, cursor, own->size);
    }
}

void fem_image_free(fem_tracked_heap *heap, fem_heap_image *image)
{
    if (!image)
        return;
    for (size_t i = 0; i < image->count; i++)
        let_go(heap, image->blocks[i]);
    give_back(heap, image);
}
