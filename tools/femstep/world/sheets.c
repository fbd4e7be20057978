#include "world/sheets.h"

#include "collide/guard.h"

/* A piece is limp if its slowest vibration turns through less than this in a step [rad]. To move
 * single nodes of a stiffer one would do more harm than a crossing. */
static const double LIMP = 1;

/* Half the thickness of a stout wall is over this [m], and over this share of its piece's reach. */
static const double STOUT_RADIUS = 3e-4, STOUT_SHARE = 2e-3;

fem_binding fem_sheet_binding(const fem_piece *piece, uint32_t node)
{
    const fem_mesh *mesh = &piece->member->actor->mesh;
    fem_vec3 depth = mesh->inner ? fem_sub(mesh->inner[node], mesh->nodes[node]) : fem_vec(0, 0, 0);
    fem_binding binding = {
        .weights = {1},
        .rest = fem_add_scaled(fem_sub(mesh->nodes[node], piece->rest_centre), 0.5, depth),
        .radius = (float)(mesh->inner ? fem_length(depth) : mesh->thickness[node]) / 2};
    fem_to_floats(binding.rise, fem_scale(depth, -0.5));
    for (int i = 0; i < 4 && fem_piece_shape(piece); i++)
        binding.nodes[i] = piece->member->node_numbers[node];
    if (fem_piece_shape(piece) && fem_piece_shape(piece)->inner_count) {
        binding.nodes[1] += (uint32_t)fem_piece_shape(piece)->inner_count;
        binding.weights[0] = binding.weights[1] = 0.5F;
    }
    return binding;
}

fem_collider *fem_sheet_collider(const fem_piece *piece, const fem_vec3 *rest,
                                 const fem_indices *corners)
{
    double *radii = FEM_NEW(double, piece->binding_count);
    for (size_t v = 0; v < piece->binding_count; v++)
        radii[v] = piece->bindings[v].radius;
    fem_collider *collider = fem_collider_new_thin(
        rest, piece->binding_count, (const uint32_t(*)[3])corners->items, corners->count / 3,
        &(fem_wall_spec){radii, piece->member->index + 1, piece->rest_centre});
    free(radii);
    return collider;
}

bool fem_sheet_is_stout(const fem_piece *piece)
{
    double radius = 0;
    for (size_t v = 0; v < piece->binding_count; v++)
        radius += piece->bindings[v].radius / (double)piece->binding_count;
    return radius > fem_max(STOUT_RADIUS, STOUT_SHARE * piece->reach);
}

fem_collider *fem_sheet_close(const fem_piece *piece, const fem_vec3 *points)
{
    fem_vec3 *rises =
        piece->member->actor->mesh.inner ? FEM_NEW(fem_vec3, piece->binding_count) : NULL;
    for (size_t v = 0; rises && v < piece->binding_count; v++)
        rises[v] = fem_from_floats(piece->bindings[v].rise);
    fem_collider *closed = fem_collider_close(piece->collider, points, rises);
    free(rises);
    return closed;
}

static bool is_limp(const fem_piece *piece, double step)
{
    if (!piece || !piece->solid || !piece->solid->kind || piece->motion.sleep_group)
        return false;
    const fem_body_state *actor = piece->member->actor;
    return !actor->mesh.inner &&
           (fem_has_model(&actor->materials, "springs") || piece->frequency * step < LIMP);
}

/* Makes a shape of the survey say where its piece really went, in a step of 1. */
static void retrace(fem_shape *shape, const fem_piece *piece, double step, fem_pool *pool)
{
    shape->margin = 0;
    shape->velocity = fem_scale(shape->velocity, step);
    shape->spin = fem_scale(shape->spin, step);
    if (!piece || piece->freedom == FEM_DRIVEN)
        return;
    const fem_motion *motion = &piece->motion;
    shape->velocity = fem_sub(motion->centre, shape->origin);
    if (!shape->vertices) {
        shape->velocity =
            fem_add(shape->velocity, fem_mat_apply(motion->rotation, piece->casing.centre));
        shape->spin = fem_scale(motion->spin, step);
        return;
    }
    fem_vec3 *starts = FEM_TAKE(pool, fem_vec3, piece->binding_count);
    fem_vec3 *ways = FEM_TAKE(pool, fem_vec3, piece->binding_count);
    fem_piece_vertices(piece, ways);
    for (size_t v = 0; v < piece->binding_count; v++) {
        fem_vec3 arm = fem_mat_apply(motion->rotation, ways[v]);
        starts[v] = fem_mat_apply(shape->rotation, shape->vertices[v]);
        ways[v] = fem_add(shape->velocity, fem_sub(arm, starts[v]));
    }
    shape->vertices = starts;
    shape->vertex_velocities = ways;
    shape->rotation = fem_mat_identity();
    shape->velocity = shape->spin = fem_vec(0, 0, 0);
}

static fem_ward ward_of(const fem_piece *piece, fem_pool *pool)
{
    const fem_solid *solid = piece->solid;
    bool *held = FEM_TAKE(pool, bool, solid->node_count);
    for (size_t p = 0; p < solid->pin_count; p++)
        held[solid->pins[p].node] = true;
    double *mobilities = FEM_TAKE(pool, double, piece->binding_count);
    for (size_t v = 0; v < piece->binding_count; v++) {
        uint32_t node = piece->bindings[v].nodes[0];
        mobilities[v] = held[node] ? 0 : 1 / (double)solid->masses[node];
    }
    return (fem_ward){mobilities, FEM_TAKE(pool, fem_vec3, piece->binding_count)};
}

static void shift_nodes(fem_piece *piece, const fem_vec3 *shifts, double step)
{
    bool any = false;
    for (size_t v = 0; v < piece->binding_count; v++) {
        if (fem_dot(shifts[v], shifts[v]) == 0)
            continue;
        fem_float4 shift =
            fem_float4_from(fem_mat_apply_transposed(piece->motion.rotation, shifts[v]));
        piece->solid->u[piece->bindings[v].nodes[0]] += shift;
        piece->solid->d[piece->bindings[v].nodes[0]] += shift / (float)step;
        any = true;
    }
    if (any)
        fem_piece_reframe(piece);
}

void fem_sheets_keep_apart(const fem_survey *survey)
{
    size_t count = survey->shape_count;
    bool any = false;
    for (size_t s = 0; s < count; s++)
        any |= is_limp(survey->pieces[s], survey->step);
    if (!any)
        return;
    fem_pool pool = {0};
    fem_shape *shapes = fem_pool_adopt(&pool, fem_copy(survey->shapes, count, sizeof *shapes));
    fem_ward *wards = FEM_TAKE(&pool, fem_ward, count);
    for (size_t s = 0; s < count; s++) {
        retrace(&shapes[s], survey->pieces[s], survey->step, &pool);
        shapes[s].self_collide = is_limp(survey->pieces[s], survey->step);
        if (shapes[s].self_collide)
            wards[s] = ward_of(survey->pieces[s], &pool);
    }
    if (fem_guard_sheets(shapes, wards, count, survey->team) > 0)
        for (size_t s = 0; s < count; s++)
            if (wards[s].shifts)
                shift_nodes(survey->pieces[s], wards[s].shifts, survey->step);
    fem_pool_free(&pool);
}
