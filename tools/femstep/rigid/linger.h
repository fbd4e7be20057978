/* A wedged shard can rattle for ever between contacts that come and go, too little to be seen. Its
 * speed never says that it is at rest, but its place does. */
#ifndef FEMSTEP_RIGID_LINGER_H
#define FEMSTEP_RIGID_LINGER_H

#include "world/piece.h"

/* After each step of a piece. Returns whether it is a rigid fragment that has long gone nowhere. */
bool fem_fragment_lingers(fem_piece *piece, double step);

#endif
