/* Contacts of thin shapes. Each feature is rounded by its radius, and has no inside: the side that
 * something is on now is the side it stays on. */
#ifndef SIM_COLLIDE_THIN_H
#define SIM_COLLIDE_THIN_H

#include "collide/ccd_search.h"
#include "collide/narrow_phase.h"

/* Each adds the candidates of the whole step, with nothing left to reduce where a side deforms. */
void sim_collide_sphere_thin(const sim_pair *pair);
void sim_collide_thin(const sim_pair *pair); /* with itself, another, a box or a mesh */

/* Settles a meeting that is set for the start of the step: moves it to when the couple first comes
 * within `thickness`, and sets its gap. False if it stays more than `margin` further off. */
bool sim_ccd_foresee(sim_impact_point *meeting, const sim_corners *corners, double thickness,
                     double margin, double slop);

/* The direction out of a solid at its feature of a couple, in its frame; not a unit vector. */
fem_vec3 sim_feature_pair_outward(const sim_feature_pair *couple, int side,
                                  const sim_collider *solid);

/* Has the last word on a meeting that is needed, and may change it. It may run on any thread. */
typedef bool sim_ccd_judge(const sim_ccd_search *search, sim_impact_point *meeting);

/* Lists by vertex the meetings that no other makes needless. `lead` is the side by whose vertices
 * those of edges are grouped, and `slack` is what edges have been let off. `judge` may be NULL. */
fem_indices sim_impact_points_reduce(sim_impact_points *meetings, const sim_ccd_search *search,
                                     int lead, double slack, sim_ccd_judge *judge,
                                     const fem_threads *threads);

#endif
