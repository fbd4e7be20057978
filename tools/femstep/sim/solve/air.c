#include "solve/air.h"

#include "body/shell.h"

static const double AIR_DENSITY = 1.2; /* [kg/m^3] */

/* The drag coefficients of a plate square to the flow, and of both its sides along the flow. */
static const double FACING_DRAG = 1.2, GRAZING_DRAG = 0.02;

/* In a search for equilibrium, the share of its change by which the wind's force moves in a round.
 */
static const double STATIC_RELAXATION = 0.3;

/* Gusts are waves that the wind carries along. Each has a wave vector [rad/m], a direction of flow
 * square to that, and a phase. The flows' squares add up to 2. */
static const struct {
    double wave[3], flow[3], phase;
} GUSTS[] = {
    {{0.31, 0.17, -0.23}, {0.58, -0.29, 0.57}, 0.0},
    {{-0.47, 0.71, 0.59}, {0.18, -0.36, 0.58}, 1.7},
    {{1.31, -0.83, 1.07}, {-0.34, 0.11, 0.50}, 4.1},
    {{2.03, 1.87, -1.61}, {0.31, -0.05, 0.33}, 2.9},
    {{-3.71, 2.39, 3.13}, {0.07, 0.33, -0.17}, 5.3},
    {{5.87, -1.93, 4.43}, {-0.13, 0.08, 0.21}, 0.9},
};

static fem_vec3 wind_at(const sim_settings *settings, fem_vec3 point, double time)
{
    const sim_wind *wind = &settings->wind;
    double strength = settings->is_static ? 0 : wind->gusts * fem_length(wind->velocity);
    fem_vec3 velocity = wind->velocity, carried = fem_add_scaled(point, -time, wind->velocity);
    for (size_t g = 0; g < FEM_COUNT(GUSTS) && strength > 0; g++) {
        const double *wave = GUSTS[g].wave, *flow = GUSTS[g].flow;
        double cycles =
            (fem_dot(fem_vec(wave[0], wave[1], wave[2]), carried) + GUSTS[g].phase) / (2 * FEM_PI);
        double x = 2 * (cycles - (double)(int64_t)fem_clamp(cycles, -1e15, 1e15));
        x = (x < 0 ? x + 2 : x) - 1;
        /* Two arcs of a parabola make as good a wave as a sine. */
        velocity = fem_add_scaled(velocity, strength * 4 * x * (1 - fabs(x)),
                                  fem_vec(flow[0], flow[1], flow[2]));
    }
    return velocity;
}

/* Each node's share of the faces' normals times their areas, in the piece's axes; fem_free() it. */
static fem_vec3 *find_areas(const sim_island_solver *solver, const sim_piece *piece)
{
    const sim_body *body = piece->body;
    const sim_flex *flex = piece->flex;
    fem_vec3 *areas = FEM_NEW(fem_vec3, flex->model->node_count);
    float moves = body->model->law->objective ? 1 : 0,
          ahead = (float)solver->bodies[piece->solver_index].elapsed;
    for (size_t f = 0; f < flex->model->face_count; f++) {
        const uint32_t *face = body->topology.mesh.faces[flex->model->elements[f]];
        int size = fem_face_size(face);
        fem_vec3 corners[4];
        for (int i = 0; i < size; i++) {
            uint32_t n = body->node_numbers[face[i]];
            corners[i] =
                fem_add(fem_sub(body->topology.mesh.nodes[face[i]], piece->rest_centre),
                        fem_from_float4(moves * (flex->state.z[n] + ahead * flex->state.trend[n])));
        }
        fem_vec3 area =
            fem_face_area(corners, (const uint32_t[]){0, 1, 2, size == 4 ? 3 : FEM_NONE});
        for (int i = 0; i < size; i++) {
            fem_vec3 *sum = &areas[body->node_numbers[face[i]]];
            *sum = fem_add_scaled(*sum, 1.0 / size, area);
        }
    }
    return areas;
}

typedef struct {
    const sim_island_solver *solver;
    sim_piece *piece;
    const fem_vec3 *areas;
} wind_job;

/* Drag is explicit, and would overshoot on light cloth. So it is low-pass filtered, like a damper
 * in series with a spring, which is exact in a steady flow. */
static void update_wind(void *context, size_t block)
{
    const wind_job *job = context;
    const sim_island_solver *solver = job->solver;
    const sim_piece *piece = job->piece;
    const fem_vec3 *areas = job->areas;
    sim_flex *flex = piece->flex;
    const sim_piece_state *state = &piece->state;
    for (size_t n = flex->work.blocks[block].first; n < flex->work.blocks[block].end; n++) {
        fem_vec3 arm = fem_mat_apply(state->rotation,
                                     fem_from_float4(flex->model->rest[n] + flex->state.u[n]));
        fem_vec3 velocity =
            fem_add(sim_frame_velocity(state, arm),
                    fem_mat_apply(state->rotation, fem_from_float4(flex->state.d[n])));
        fem_vec3 flow =
            fem_sub(wind_at(solver->settings, fem_add(state->centre, arm), solver->time), velocity);
        fem_vec3 normal = fem_unit(fem_mat_apply(state->rotation, areas[n]));
        double drag_scale = AIR_DENSITY / 2 * fem_length(areas[n]) * fem_length(flow);
        fem_vec3 force = fem_add_scaled(
            fem_scale(flow, GRAZING_DRAG * drag_scale),
            (FACING_DRAG - GRAZING_DRAG) * drag_scale * fem_dot(flow, normal), normal);
        double share =
            solver->settings->is_static
                ? STATIC_RELAXATION
                : 1 / (1 + 2 * FACING_DRAG * drag_scale * solver->step / flex->model->masses[n]);
        flex->state.wind_forces[n] +=
            (float)share * (fem_float4_from(force) - flex->state.wind_forces[n]);
    }
}

void sim_air_load(const sim_island_solver *solver, sim_piece *piece, fem_mat3 rotation)
{
    sim_flex *flex = piece->flex;
    const sim_body *body = piece->body;
    const double *pressures = body->placement.pressures;
    bool has_wind = solver->settings->wind.on ||
                    (body->asset->materials.in_air && !solver->settings->is_static);
    if (!pressures && !has_wind)
        return;
    fem_vec3 *areas = pressures || solver->first ? find_areas(solver, piece) : NULL, total = {0};
    if (has_wind && solver->first)
        fem_parallel_for(solver->threads, flex->model->block_count, update_wind,
                         &(wind_job){solver, piece, areas});
    piece->loads.count = piece->steady_load_count;
    for (uint32_t n = 0; n < flex->model->node_count; n++) {
        fem_vec3 force = fem_from_float4(flex->state.wind_forces[n]);
        if (pressures)
            force = fem_add_scaled(force, pressures[sim_node_origin(piece, n)],
                                   fem_mat_apply(rotation, areas[n]));
        force = fem_scale(force, body->loading.share);
        FEM_PUSH(piece->loads, (sim_load){n, .force = force});
        total = fem_add(total, force);
    }
    fem_vec3 *impulse = &piece->state.sensors.air_impulse;
    *impulse = fem_add_scaled(*impulse, solver->stage.extension * solver->stage.length, total);
    fem_free(areas);
}
