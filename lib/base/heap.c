#include "base/heap.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
#include <malloc.h>

/* Larger blocks are mapped singly, and go back to the system when they are freed. */
enum { PAGE = 4096, GROWTH = 8 << 20, MAPPED = 4 << 20, MAX_SPARE = 64 << 20 };

static _Atomic(char *) advised_end; /* of the heap; NULL until it is tuned */

static void advise(char *start, const char *end)
{
    start -= (uintptr_t)start % PAGE;
    madvise(start, (size_t)(end - start), MADV_HUGEPAGE); /* only advice: it may be refused */
}

void fem_heap_tune(void)
{
    mallopt(M_TOP_PAD, GROWTH);
    mallopt(M_MMAP_THRESHOLD, MAPPED);
    mallopt(M_TRIM_THRESHOLD, MAX_SPARE);
    atomic_store(&advised_end, sbrk(0));
}

void fem_heap_note(void *block, size_t bytes)
{
    char *known = atomic_load(&advised_end);
    if (!known || bytes < PAGE)
        return;
    if (bytes >= MAPPED)
        advise(block, (char *)block + bytes);
    char *end = sbrk(0);
    if (end != known && atomic_compare_exchange_strong(&advised_end, &known, end) && end > known)
        advise(known, end);
}
#else
void fem_heap_tune(void)
{
}

void fem_heap_note(void *block, size_t bytes)
{
    (void)block;
    (void)bytes;
}
#endif
