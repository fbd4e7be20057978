#include "interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <time.h>

/* `timeout` and terminals signal the process and then its group: that is one request, not two. */
enum { REPEAT_SECONDS = 2 };

static const int SIGNALS[2] = {SIGINT, SIGTERM};

static atomic_int noted;
static atomic_long noted_at; /* [s] */
static struct sigaction abrupt[2];

static void note(int number)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (!noted) {
        noted_at = now.tv_sec;
        noted = number;
    } else if (now.tv_sec - noted_at >= REPEAT_SECONDS) {
        sigaction(number, &abrupt[number != SIGNALS[0]], NULL);
        raise(number);
    }
}

void fem_interrupt_defer(void)
{
    for (int i = 0; i < 2; i++)
        if (sigaction(SIGNALS[i], NULL, &abrupt[i]) == 0 && abrupt[i].sa_handler != SIG_IGN)
            sigaction(SIGNALS[i], &(struct sigaction){.sa_handler = note, .sa_flags = SA_RESTART},
                      NULL);
}

bool fem_interrupted(void)
{
    return noted != 0;
}

void fem_interrupt_deliver(void)
{
    if (!noted)
        return;
    signal(noted, SIG_DFL);
    raise(noted);
}
