#include "base/context.h"

#ifdef __x86_64__
enum { OWN_MODE = 0x9fc0 }; /* flush to zero, all exceptions masked, denormals are zero */
#define get_mode __builtin_ia32_stmxcsr
#define set_mode __builtin_ia32_ldmxcsr
#elif defined(__aarch64__)
enum { OWN_MODE = 1 << 24 }; /* flush to zero, and no traps */

static unsigned get_mode(void)
{
    unsigned long mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return (unsigned)mode;
}

static void set_mode(unsigned mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"((unsigned long)mode));
}
#else
#include <fenv.h>
enum { OWN_MODE = FE_TONEAREST };
#define get_mode() ((unsigned)fegetround())
#define set_mode(mode) fesetround((int)(mode))
#endif

static _Thread_local fem_context current;

fem_context fem_context_get(void)
{
    return (fem_context){current.arena, get_mode(), current.in_task, current.escape};
}

void fem_context_set(const fem_context *context)
{
    current = *context;
    if (get_mode() != context->float_mode)
        set_mode(context->float_mode);
}

fem_context fem_context_enter(fem_arena *arena)
{
    fem_context outer = fem_context_get();
    fem_context_set(&(fem_context){arena, OWN_MODE, outer.in_task, outer.escape});
    return outer;
}

fem_arena *fem_context_arena(void)
{
    return current.arena;
}

bool fem_context_try(void (*work)(void *data), void *data)
{
    const fem_context outer = fem_context_get();
    jmp_buf escape;
    if (setjmp(escape)) {
        fem_context_set(&outer);
        return false;
    }
    current.escape = &escape;
    work(data);
    current.escape = outer.escape;
    return true;
}

void fem_context_escape(void)
{
    if (current.escape)
        longjmp(*current.escape, 1);
}
