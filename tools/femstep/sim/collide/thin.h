/* Contacts of thin shapes. Each feature is inflated by its radius. There is no inside, so features
 * are kept on the side on which they start the step. */
#ifndef SIM_COLLIDE_THIN_H
#define SIM_COLLIDE_THIN_H

#include "collide/ccd_search.h"
#include "collide/narrow_phase.h"

/* Each adds the candidates of the whole step, with nothing left to reduce where a side deforms. */
void sim_collide_sphere_thin(sim_pair *pair);
void sim_collide_thin(sim_pair *pair); /* with itself, another, a box or a mesh */

/* Given a proximity at time 0, advances it to when the features first come within `thickness`, and
 * sets its gap. False if they stay further apart than thickness + margin. */
bool sim_ccd_predict(sim_proximity *p, const sim_corners *corners, double thickness, double margin,
                     double slop);

/* The outward direction of a solid at its feature of a pair, in its frame; not normalised. */
fem_vec3 sim_feature_pair_outward(const sim_feature_pair *features, int side,
                                  const sim_collider *solid);

/* Accepts or rejects a proximity that survives reduction, and may change it. Runs on any thread. */
typedef bool sim_ccd_filter(const sim_ccd_search *search, sim_proximity *p);

/* Lists, by vertex, the proximities that are not redundant. Edge pairs are grouped by the vertices
 * of side `lead`; `slack` is their reduction of thickness [m]. `filter` may be NULL. */
fem_indices sim_proximities_reduce(sim_proximities *proximities, const sim_ccd_search *search,
                                   int lead, double slack, sim_ccd_filter *filter,
                                   const fem_threads *threads);

#endif
