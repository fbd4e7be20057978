/* Being asked to stop, by SIGINT or SIGTERM. */
#ifndef FEMSTEP_INTERRUPT_H
#define FEMSTEP_INTERRUPT_H

#include <stdbool.h>

/* From now on the first such signal is only noted, so that the frame can be finished. */
void fem_interrupt_defer(void);
bool fem_interrupted(void);

/* Ends the process by the signal that was noted, if any, so that a calling script stops too. */
void fem_interrupt_deliver(void);

#endif
