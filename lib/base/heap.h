/* How the C library gets memory from the system.
 *
 * A program here lives for a second and touches each page about once, so half of its start can go
 * to page faults. This keeps freed memory for reuse, and asks for huge pages. */
#ifndef FEM_BASE_HEAP_H
#define FEM_BASE_HEAP_H

#include <stddef.h>

/* Call it at the start of a program, before any thread. A library must not call it. */
void fem_heap_tune(void);

/* Asks for huge pages for a block that has just been allocated, if it is large. */
void fem_heap_note(void *block, size_t bytes);

#endif
