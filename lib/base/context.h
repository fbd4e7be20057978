/* What a thread works under: its source of memory and its floating-point mode. A library sets this
 * on entry and restores it on return, and fem_parallel_for passes it on to every task. */
#ifndef FEM_BASE_CONTEXT_H
#define FEM_BASE_CONTEXT_H

#include "base/arena.h"

#include <setjmp.h>

typedef struct {
    fem_arena *arena;    /* NULL for the C library's heap */
    unsigned float_mode; /* MXCSR on x86-64, FPCR on AArch64, or else the rounding direction */
    bool in_task;        /* of fem_parallel_for */
    jmp_buf *escape;     /* of the innermost fem_context_try, or NULL */
} fem_context;

fem_context fem_context_get(void);
void fem_context_set(const fem_context *context);

/* Sets the arena, rounding to nearest and no traps. On x86-64 and AArch64 it also flushes
 * subnormals to zero, since they can take a hundred times as long. Returns the context that it
 * replaces. */
fem_context fem_context_enter(fem_arena *arena);

/* The same, until the end of the enclosing block. */
#define FEM_ENTER(arena)                                                                           \
    __attribute__((cleanup(fem_context_set), unused)) fem_context outer_ = fem_context_enter(arena)

fem_arena *fem_context_arena(void);

/* Calls `work` in the present context. If memory runs out there, or in one of its tasks, the work
 * is abandoned where it stands and this returns false. What it was changing is then in no valid
 * state, so draw that from a heap which can be cleared or restored (base/tracked_heap.h). */
bool fem_context_try(void (*work)(void *data), void *data);

/* Abandons the work of the innermost fem_context_try. It returns only if there is none. */
void fem_context_escape(void);

#endif
