/* The tuned constants of contact and step control, with their reasons. Lengths are shares of a
 * piece's size, so a scene behaves alike in millimetres and in tens of metres. */
#ifndef SIM_MODEL_TUNING_H
#define SIM_MODEL_TUNING_H

/* --- Depth --- */

/* A contact's tolerance is the depth that cannot be seen: this share of the smaller piece's
 * bounding radius. Rigid pieces do not give, so between them it is SIM_RIGID_SHARE of that. */
#define SIM_DEPTH_SHARE 2.5e-3
#define SIM_RIGID_SHARE 0.5

/* A step that ends this many tolerances deep is taken again, and on fabric one that ends half as
 * deep, or one tolerance in the floor, which would hide it. Half of that is the most by which a
 * contact gives. */
#define SIM_DEEP 4

/* Between two solids that are both in motion it may end this share of the smaller one's radius
 * deep. The eye has no straight line there to judge it by, and it is soon pushed out. */
#define SIM_MOVING_DEPTH 0.02

/* Two moving pieces may sink past that depth bit by bit, so their multipliers get further updates
 * from this share of it on. */
#define SIM_NEARLY_DEEP 0.4

/* Overlap is sought again after a solve if a piece may have left its expected path by this many
 * tolerances. The speculative margin covers less. A reduced manifold may miss the point that
 * strikes first, so SIM_TRAVEL_STRAY of its travel counts too. */
#define SIM_MAX_STRAY 6
#define SIM_TRAVEL_STRAY 0.1

/* Overlap up to this share of the tolerance is left alone: on a flex next to none, since a stiff
 * one would lose its load; between rigid pieces as much as the narrow phase is unsure of. */
#define SIM_SLOP_SHARE 2e-3
#define SIM_RIGID_SLOP_SHARE 0.5

/* The rest is pushed out within about SIM_RECOVERY_TIME [s], by at most the share SIM_RECOVERY in a
 * step, and at up to SIM_RECOVERY_SPEED [m/s]. That slows down where it takes more than
 * SIM_RECOVERY_FORCE times what would lift and move the whole island, as in a wedge. */
#define SIM_RECOVERY 0.4
#define SIM_RECOVERY_TIME 0.04
#define SIM_RECOVERY_SPEED 0.5
#define SIM_RECOVERY_FORCE 3

/* --- Stiffness --- */

/* A contact on a flex is a spring of this many times the stiffness of the nodes under it, which
 * suits L-BFGS. Its load may make it SIM_STIFFNESS_RANGE times softer or, on fabric, stiffer, and
 * that again against an obstacle, by at most SIM_STIFFENING at one update. Between other moving
 * pieces SIM_SOLID_RANGE will do, until it has sunk further than it may give: they give more than
 * it does, so the multipliers converge fast. */
#define SIM_PENALTY_FACTOR 2
#define SIM_STIFFNESS_RANGE 100
#define SIM_STIFFENING 10
#define SIM_SOLID_RANGE 4

/* It may give by this share of what the bodies themselves give, and by SIM_MOTION_GIVE of how far
 * they move in a step. Under prescribed motion its depth is an error of the force, so it is less.
 */
#define SIM_CONTACT_GIVE 0.01
#define SIM_DRIVEN_GIVE 0.003
#define SIM_MOTION_GIVE 0.04

/* Where its depth changes no force, it may give by this share of its tolerance. Less would keep a
 * resting body trembling. */
#define SIM_MIN_GIVE 0.05

/* A pair whose surface turns faster than this rolls [m/s]. Slower is the jitter of a solve. */
#define SIM_ROLLING_SPEED 1e-3

/* In tolerances: how far the spring alone may be pressed at rest, in a blow, and on
 * fabric, whose nodes are too light to resist. The multiplier takes the rest. The floor has a
 * share of that, so fabric that is pinched against it goes into the body above. */
#define SIM_SPRING_ROOM 0.15
#define SIM_BLOW_ROOM 3
#define SIM_FABRIC_ROOM 0.2
#define SIM_FLOOR_SHARE 0.25

/* The contacts of a flex with one body have, all together, a compliance of at least this share of
 * the inverse of the mass that they carry. Redundant contacts on a stiff face then have a unique
 * solution, with the load spread evenly. */
#define SIM_REGULARISATION (1.0 / 48)

/* A persistent force f is taken as the weight of a mass f / this [m/s^2]. */
#define SIM_USUAL_ACCELERATION 20.0

/* Under prescribed motion, no contact bears more than SIM_CRUSH_FACTOR times what its pieces'
 * inertia and stiffness could call for, or SIM_PRESS_FACTOR times on a rigid piece. One that
 * reaches that gives way. Other scenes have an answer, so there the limit is only a safeguard,
 * SIM_WEDGE_FACTOR times higher. */
#define SIM_CRUSH_FACTOR 10
#define SIM_PRESS_FACTOR 3
#define SIM_WEDGE_FACTOR 1000

/* A solve in which a contact gives way stands at up to this residual. */
#define SIM_CRUSHED_RESIDUAL 0.5

/* --- The impulse solver --- */

/* Impulses are solved to this speed [m/s], plus this share of the fastest approach. Among many
 * pieces the fastest is seldom the one that is left unsolved, so the share grows to
 * SIM_HEAP_IMPULSE_SHARE. */
#define SIM_IMPULSE_SPEED 2e-6
#define SIM_IMPULSE_SHARE 1e-4
#define SIM_HEAP_IMPULSE_SHARE 0.02
enum { SIM_HEAP_PIECES = 40 }; /* by which it has done so */

/* Gauss-Seidel makes at least SIM_MIN_SWEEPS, or more where it has SIMD batches. Past
 * SIM_ROW_VISITS it goes on only while a contact would sink, and to SIM_MAX_BUDGETS times that: a
 * heap relies on its warm start, and on shorter steps. */
enum {
    SIM_MIN_SWEEPS = 12,
    SIM_BATCHED_SWEEPS = 32,
    SIM_MAX_BUDGETS = 200,
    SIM_ROW_VISITS = 50000
};

/* A contact sinks only at more than this many times the speed to which they are solved. */
#define SIM_SINKING_SPEED 5

/* --- Impacts --- */

/* A slower approach is no impact, and does not bounce [m/s]: it would go on for ever. */
#define SIM_IMPACT_SPEED 0.3

/* Phases [rad] of a flex's vibration. An impact starts with a step of SIM_FIRST_PHASE, and none is
 * shorter than SIM_MIN_PHASE. A step below SIM_RESOLVED_PHASE follows it unaided. If its
 * restitution is known, it is not followed once the host's step has SIM_STIFF_PHASE. */
#define SIM_MIN_PHASE 0.3
#define SIM_FIRST_PHASE 0.8
#define SIM_RESOLVED_PHASE 3
#define SIM_STIFF_PHASE 24

/* Steps keep the estimated error of the velocity within this share of the impact's speed. One with
 * SIM_REJECTED_ERROR times that is taken again. */
#define SIM_STEP_ERROR 0.03
#define SIM_REJECTED_ERROR 2.5

/* --- The length of a step --- */

/* A step is at most SIM_STEP_GROWTH times the last, or SIM_IMPACT_GROWTH times in an impact, whose
 * estimated error vanishes at its peak. After a rejection it is SIM_SLOW_GROWTH times,
 * while solves take more than SIM_EASY_ITERATIONS. */
#define SIM_STEP_GROWTH 2
#define SIM_IMPACT_GROWTH 1.4
#define SIM_SLOW_GROWTH 1.2
enum { SIM_EASY_ITERATIONS = 40 };

/* In a step, a solid is crushed by no more than this share of its depth. A soft or glued piece
 * turns by no more than SIM_MAX_TURN [rad], since the inertial forces of its frame are explicit. */
#define SIM_MAX_TRAVEL 0.25
#define SIM_MAX_TURN 0.6

/* What a rope holds swings through no more than this phase in a step [rad]. */
#define SIM_ROPE_PHASE 1.2

/* An impact that is not followed has a step of its own, in which the two pieces slide by no more
 * than this share of their size. Its impulses would otherwise act at points far apart. */
#define SIM_MAX_SLIDE 0.01

/* Damping evaluates the elastic forces ahead, at u + beta d. That is at most this turn of a
 * plate's node [rad], or this strain of a solid, beyond which the forces are not linear. */
#define SIM_MAX_LOOK_AHEAD 0.5

/* A step is taken again if the root of its energy is this much above what it was given. */
#define SIM_ENERGY_ERROR 0.01

/* An island's budget of solves in one step of the world. Accuracy may use SIM_STEP_BUDGET, the
 * repair of deep steps half of SIM_MAX_STEPS, and that of failed ones all. */
enum { SIM_STEP_BUDGET = 24, SIM_MAX_STEPS = 256 };

/* A rejected step is tried again at no less than this share. A heap always takes that, to fall into
 * smaller islands the sooner. */
#define SIM_RETRY_SHARE 0.25

/* A failed step may become this many times shorter than the budget could keep up. */
enum { SIM_FAILED_SHORTER = 16 };

/* An island of more pieces than this is a heap. Its budget for depth shrinks in proportion, down to
 * SIM_HEAP_STEPS. */
enum { SIM_FEW_PIECES = 6, SIM_HEAP_STEPS = 16 };

/* The depth by which a step is judged, from those at its start and end. An overlap that it found
 * counts only by how much it has grown. */
static inline double sim_step_depth(double before, double after)
{
    double grown = 2 * (after - before);
    return grown < after ? grown : after;
}

#endif
