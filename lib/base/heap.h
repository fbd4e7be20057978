/* How the C library gets memory from the system.
 *
 * A program here lives for a second and touches each page about once, so half of its start can go
 * to page faults. This keeps freed memory for reuse, and asks for huge pages. */
#ifndef FEM_BASE_HEAP_H
#define FEM_BASE_HEAP_H

#include <stddef.h>

/* For a program's start, before any thread. A library leaves the heap as its host set it. */
void fem_heap_tune(void);

/* Tells of a block that has just been allocated. */
void fem_heap_note(void *block, size_t bytes);

#endif
