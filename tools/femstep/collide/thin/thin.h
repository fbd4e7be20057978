/* Contacts of thin shapes. Each feature is rounded by its radius, and has no inside: the side that
 * something is on now is the side it stays on. */
#ifndef FEMSTEP_COLLIDE_THIN_THIN_H
#define FEMSTEP_COLLIDE_THIN_THIN_H

#include "collide/pair.h"
#include "collide/thin/search.h"

/* Each adds the candidates of the whole step, with nothing left to reduce where a side deforms. */
void fem_collide_sphere_thin(const fem_pair *pair);
void fem_collide_thin(const fem_pair *pair); /* with itself, another, a box or a mesh */

/* Settles a meeting that is set for the start of the step: moves it to when the couple first comes
 * within `thickness`, and sets its gap. False if it stays more than `margin` further off. */
bool fem_meeting_foresee(fem_meeting *meeting, const fem_corners *corners, double thickness,
                         double margin, double slop);

/* The direction out of a solid at its feature of a couple, in its frame; not a unit vector. */
fem_vec3 fem_couple_outward(const fem_couple *couple, int side, const fem_collider *solid);

/* Has the last word on a meeting that is needed, and may change it. It may run on any thread. */
typedef bool fem_meeting_judge(const fem_search *search, fem_meeting *meeting);

/* Lists by vertex the meetings that no other makes needless. `lead` is the side by whose vertices
 * those of edges are grouped, and `slack` is what edges have been let off. `judge` may be NULL. */
fem_indices fem_meetings_reduce(fem_meetings *meetings, const fem_search *search, int lead,
                                double slack, fem_meeting_judge *judge, fem_team *team);

#endif
