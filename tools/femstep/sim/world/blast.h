/* Blasts. One is a pressure on the surfaces that its centre can see, for SIM_BLAST_TIME, which the
 * world takes in short substeps so that the criteria of fracture meet its real stress.
 *
 * Its energy E spreads evenly over all directions. A surface at the distance r gets the impulse
 *
 *   i = cos(angle of incidence) sqrt(2 m E / (4 pi r^2))   for each unit of area,
 *
 * where m is its piece's mass over half its area. So a plate that faces the blast takes up all the
 * energy that falls on it, and any other body less. */
#ifndef SIM_WORLD_BLAST_H
#define SIM_WORLD_BLAST_H

#include "model/piece.h"
#include "world/api.h"

typedef FEM_LIST(sim_blast) sim_blasts;

/* A piece's loads from `first` on are those of blasts. */
typedef struct {
    sim_piece *piece;
    size_t first;
} sim_blasted;

/* The blasts' part in one substep. Starts as {0}; fem_free() the list. */
typedef struct {
    FEM_LIST(sim_blasted) pieces;
    double budget;    /* the most work that they may do [J] */
    double potential; /* the sum of force . position at the start [J] */
} sim_blast_pulse;

/* The end of the substep that starts at `time`: `end`, unless a blast needs it sooner. */
double sim_blast_next_time(const sim_blasts *blasts, double time, double end);

bool sim_blast_acts(const sim_blasts *blasts, double time, double step);

/* Adds the loads, after all others of the substep. */
void sim_blast_load(sim_blast_pulse *pulse, const sim_blasts *blasts, const sim_pieces *pieces,
                    double time, double step);

/* After a solve. If the loads have done more work than they may, it scales them down and returns
 * true: the solve must then be taken again. */
bool sim_blast_limit(sim_blast_pulse *pulse);

#endif
