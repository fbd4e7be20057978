#include "checkpoint/heading.h"

#include "tool/options.h"
#include "world/world.h"

typedef struct {
    uint64_t frame;
    double floor_friction, tolerance;
    sim_penalty penalty;
    sim_wind wind;
    uint64_t substeps, iterations;
    uint32_t forced_step, no_sleep, fragments;
    const char *integrator, *solver;

    size_t body_count;
    uint32_t (*stages)[3]; /* present, has stepped, moves released */
    double *grip_times, *peak_forces;
    fem_report *reports;

    fem_balls balls;
    uint32_t held_body;
    fem_mouse_joint hand; /* without its anchors */
    size_t finger_count;
    uint32_t *finger_tets;
    fem_vec3 *finger_points;
} heading;

static const fem_field FIELDS[] = {
    FEM_VALUE(heading, "frame", frame, FEM_U64),
    FEM_VALUE(heading, "floor_friction", floor_friction, FEM_F64),
    FEM_VALUE(heading, "penalty", penalty.on, FEM_U32),
    FEM_VALUE(heading, "threshold", penalty.threshold, FEM_F64),
    FEM_VALUE(heading, "length", penalty.length, FEM_F64),
    FEM_VALUE(heading, "spring", penalty.spring, FEM_F64),
    FEM_VALUE(heading, "wind_blows", wind.on, FEM_U32),
    FEM_VALUE(heading, "wind", wind.velocity, FEM_F64),
    FEM_VALUE(heading, "gusts", wind.gusts, FEM_F64),
    FEM_VALUE(heading, "tolerance", tolerance, FEM_F64),
    FEM_VALUE(heading, "substeps", substeps, FEM_U64),
    FEM_VALUE(heading, "iterations", iterations, FEM_U64),
    FEM_VALUE(heading, "forced_step", forced_step, FEM_U32),
    FEM_VALUE(heading, "no_sleep", no_sleep, FEM_U32),
    FEM_VALUE(heading, "fragments", fragments, FEM_U32),
    FEM_TEXT(heading, "integrator", integrator),
    FEM_TEXT(heading, "solver", solver),
    FEM_ARRAY(heading, "stages", stages, FEM_U32, body_count),
    FEM_ARRAY(heading, "grip_times", grip_times, FEM_F64, body_count),
    FEM_ARRAY(heading, "peak_forces", peak_forces, FEM_F64, body_count),
    FEM_ARRAY(heading, "reports", reports, FEM_F64, body_count),
    FEM_VALUE(heading, "balls", balls, FEM_U32),
    FEM_VALUE(heading, "held_body", held_body, FEM_U32),
    FEM_VALUE(heading, "hand_strength", hand.strength, FEM_F64),
    FEM_VALUE(heading, "hand_offset", hand.offset, FEM_F64),
    FEM_VALUE(heading, "hand_goal", hand.goal, FEM_F64),
    FEM_ARRAY(heading, "finger_tets", finger_tets, FEM_U32, finger_count),
    FEM_ARRAY(heading, "finger_points", finger_points, FEM_F64, finger_count),
};
static const fem_layout LAYOUT = FEM_LAYOUT(FEM_HEADING_TAG, 1, heading, FIELDS);

fem_status fem_heading_save(const fem_simulation *simulation, const fem_control *control,
                            fem_writer *writer, fem_error *err)
{
    const sim_settings *settings = &simulation->settings;
    size_t bodies = simulation->scene->bodies.count, fingers = control->mouse_joint.fingers.count;
    fem_pool pool = {0};
    heading head = {.frame = simulation->frame,
                    .floor_friction = settings->floor_friction,
                    .penalty = settings->penalty,
                    .wind = settings->wind,
                    .tolerance = settings->tolerance,
                    .substeps = settings->substeps,
                    .iterations = settings->iterations,
                    .forced_step = settings->forced_step,
                    .no_sleep = settings->no_sleep,
                    .fragments = settings->fragments,
                    .integrator = settings->integrator->name,
                    .solver = settings->solver->name,
                    .body_count = bodies,
                    .stages = fem_pool_alloc(&pool, bodies, sizeof *head.stages),
                    .grip_times = FEM_TAKE(&pool, double, bodies),
                    .peak_forces = FEM_TAKE(&pool, double, bodies),
                    .reports = FEM_TAKE(&pool, fem_report, bodies),
                    .balls = control->balls,
                    .hand = control->mouse_joint,
                    .finger_count = fingers,
                    .finger_tets = FEM_TAKE(&pool, uint32_t, fingers),
                    .finger_points = FEM_TAKE(&pool, fem_vec3, fingers)};
    for (size_t m = 0; m < simulation->body_count; m++) {
        const sim_body_state *body = &simulation->world->bodies.items[m]->state;
        head.stages[m][0] = body->enabled;
        head.stages[m][1] = body->has_stepped;
        head.stages[m][2] = (uint32_t)body->released_count;
        head.grip_times[m] = body->grip_time;
        head.peak_forces[m] = body->peak_force;
        head.reports[m] = body->sensors;
    }
    for (size_t f = 0; f < fingers; f++) {
        const sim_point *finger = &control->mouse_joint.fingers.items[f];
        head.held_body = finger->body;
        head.finger_tets[f] = finger->element;
        head.finger_points[f] = finger->point;
    }
    fem_status status = fem_record_write(writer, &LAYOUT, &head, err);
    fem_pool_free(&pool);
    return status;
}

static bool balls_fit(fem_balls balls, const fem_scene *scene)
{
    if (balls.count > 0 &&
        ((size_t)balls.first + balls.count != scene->bodies.count || balls.next >= balls.count))
        return false;
    for (size_t i = 0; i < balls.count; i++)
        if (scene->bodies.items[balls.first + i].kind != FEM_RIGID)
            return false;
    return true;
}

fem_status fem_heading_read(sim_settings *settings, fem_balls *balls, const fem_scene *scene,
                            const fem_chunk *chunk, fem_error *err)
{
    heading head;
    FEM_TRY(fem_record_decode(&head, &LAYOUT, chunk, err));
    FEM_TRY(fem_check_count("bodies", head.body_count, scene->bodies.count, err));
    if (!(head.tolerance > 0 && head.fragments < SIM_FRAGMENTS_COUNT && head.floor_friction >= 0 &&
          head.substeps >= 1 && head.substeps <= UINT32_MAX && head.iterations <= UINT32_MAX &&
          head.penalty.threshold >= 0 && head.penalty.length > 0 && head.penalty.spring >= 0 &&
          !scene->run.is_static && balls_fit(head.balls, scene)))
        return fem_fail(err, FEM_BAD_INPUT, "a setting is out of range");
    *settings = (sim_settings){.gravity = scene->run.gravity,
                               .has_floor = scene->run.has_floor != 0,
                               .floor = scene->run.floor,
                               .floor_friction = head.floor_friction,
                               .penalty = head.penalty,
                               .wind = head.wind,
                               .tolerance = head.tolerance,
                               .substeps = head.substeps,
                               .iterations = head.iterations,
                               .forced_step = head.forced_step != 0,
                               .no_sleep = head.no_sleep != 0,
                               .fragments = (sim_fragment_mode)head.fragments};
    *balls = head.balls;
    size_t integrator = 0, solver = 0;
    if (FEM_CHOOSE(&integrator, head.integrator, SIM_INTEGRATORS, err) != FEM_OK ||
        FEM_CHOOSE(&solver, head.solver, SIM_SOLVERS, err) != FEM_OK)
        return fem_fail_within(err, FEM_BAD_INPUT, "its method needs a later fempipe");
    settings->integrator = &SIM_INTEGRATORS[integrator];
    settings->solver = &SIM_SOLVERS[solver];
    return FEM_OK;
}

static fem_status restore_hand(fem_mouse_joint *hand, const fem_simulation *simulation,
                               const heading *head, fem_error *err)
{
    *hand = head->hand;
    if (head->finger_count == 0)
        return FEM_OK;
    if (head->held_body >= simulation->body_count ||
        sim_body_read(simulation->world, head->held_body).piece_count == 0 ||
        !(hand->strength > 0) || head->finger_count > FEM_MOST_ANCHORS)
        return fem_fail(err, FEM_BAD_INPUT, "body %u cannot be held", head->held_body);
    const fem_mesh *mesh = &sim_body_read(simulation->world, head->held_body).topology->mesh;
    FEM_TRY(fem_check_indices("held tets", head->finger_tets, head->finger_count,
                              FEM_MAX(fem_mesh_element_count(mesh), 1), false, err));
    for (size_t f = 0; f < head->finger_count; f++)
        FEM_PUSH(hand->fingers, (sim_point){.body = head->held_body,
                                            .element = head->finger_tets[f],
                                            .point = head->finger_points[f]});
    return FEM_OK;
}

fem_status fem_heading_restore(fem_simulation *simulation, fem_mouse_joint *hand,
                               const fem_chunk *chunk, fem_error *err)
{
    heading head;
    FEM_TRY(fem_record_decode(&head, &LAYOUT, chunk, err));
    simulation->frame = head.frame;
    /* The balls that have been thrown come first among the spares. */
    while (simulation->body_count < head.body_count && head.stages[simulation->body_count][0])
        sim_bodies_create(simulation->world, &simulation->defs[simulation->body_count++], 1, NULL);
    for (size_t m = 0; m < simulation->body_count; m++) {
        sim_body_state *body = &simulation->world->bodies.items[m]->state;
        body->enabled = head.stages[m][0] != 0;
        body->has_stepped = head.stages[m][1] != 0;
        body->released_count = head.stages[m][2];
        body->grip_time = head.grip_times[m];
        body->peak_force = head.peak_forces[m];
        body->sensors = head.reports[m];
    }
    return restore_hand(hand, simulation, &head, err);
}
