#include "fracture/response.h"

#include "fracture/graph.h"
#include "fracture/tear_graph.h"
#include "model/boundary.h"
#include "solve/preconditioner.h"

#include <string.h>

/* The stress right under a contact only bruises the surface. So its force is spread over this share
 * of the piece's thickness, but over one to four spacings of the mesh. */
static const double SPREAD = 0.3, MIN_SPACINGS = 1, MAX_SPACINGS = 4;

/* Displacements are scaled to this share of the radius of that. */
static const double SMALL = 1e-5;

/* To the rigid motion, the pins are springs this many times stiffer than its inertia. */
static const double PINNED = 1e6;

static const double TOLERANCE = 0.01;
enum { MAX_ITERATIONS = 80 };

fem_vec3 sim_piece_extents(const sim_piece *piece)
{
    fem_mat3 inertia = piece->state.inertia, axes;
    fem_vec3 moments = fem_mat_eigen(
        fem_mat_add_scaled(fem_mat_diagonal(fem_mat_trace(inertia) / 2), -1, inertia), &axes);
    for (int i = 0; i < 3; i++)
        moments.at[i] = sqrt(12 * fem_max(moments.at[i], 0) / piece->mass);
    return moments;
}

sim_response sim_response_begin(const sim_piece *piece, const fem_threads *threads)
{
    const sim_body *body = piece->body;
    double radius = body->tear_graph ? body->tear_graph->spacing : body->model->graph->spacing;
    if (!body->tear_graph)
        radius = fem_clamp(SPREAD * sim_piece_extents(piece).z, MIN_SPACINGS * radius,
                           MAX_SPACINGS * radius);
    return (sim_response){piece, threads, .radius = radius};
}

void sim_response_free(sim_response *response)
{
    sim_flex_free(response->flex);
    fem_free(response->supports.items);
    fem_free(response->shares.items);
    fem_free(response->share_ends.items);
    fem_pool_free(&response->pool);
}

/* --- The rigid motion, which is solved apart so that it does not swamp the deformation --- */

typedef struct {
    fem_mat3 linear, mixed, angular;
} rigid_matrix;

static void add_spring(rigid_matrix *m, fem_vec3 arm, fem_mat3 stiffness)
{
    fem_mat3 lever = fem_mat_skew(arm), mixed = fem_mat_mul(lever, stiffness);
    m->linear = fem_mat_add_scaled(m->linear, 1, stiffness);
    m->mixed = fem_mat_add_scaled(m->mixed, 1, mixed);
    m->angular = fem_mat_add_scaled(m->angular, -1, fem_mat_mul(mixed, lever));
}

static double stiffness_of(const sim_bearing *support, double rate)
{
    return 1 / (support->compliance + support->inverse_mass / (rate * rate));
}

static fem_vec3 motion_at(sim_spatial motion, fem_vec3 arm)
{
    return fem_add(motion.linear, fem_cross(motion.angular, arm));
}

static sim_spatial rigid_motion(const sim_response *r, sim_spatial wrench, double rate)
{
    const sim_piece *piece = r->piece;
    const sim_flex *flex = piece->flex;
    if (piece->fully_pinned)
        return (sim_spatial){0};
    rigid_matrix m = {fem_mat_diagonal(rate * rate * piece->mass), fem_mat_diagonal(0),
                      fem_mat_scale(piece->state.inertia, rate * rate)};
    for (const sim_bearing *s = r->supports.items; s < r->supports.items + r->supports.count; s++)
        add_spring(&m, s->arm,
                   fem_mat_scale(fem_mat_outer(s->normal, s->normal), stiffness_of(s, rate)));
    for (size_t p = 0; flex && p < sim_hold_count(flex); p++)
        add_spring(&m, fem_sub(sim_hold_rest(piece, p), piece->rest_centre),
                   fem_mat_scale(sim_axes_projection(flex->work.frame, sim_hold_axes(flex, p)),
                                 PINNED * rate * rate * piece->mass));
    fem_mat3 inverse = fem_mat_inverse(m.linear), coupling = fem_mat_mul(m.mixed, inverse);
    fem_mat3 schur =
        fem_mat_add_scaled(m.angular, -1, fem_mat_mul(coupling, fem_mat_transpose(m.mixed)));
    fem_vec3 turn = fem_mat_apply(fem_mat_inverse(schur),
                                  fem_sub(wrench.angular, fem_mat_apply(coupling, wrench.linear)));
    return (sim_spatial){
        fem_mat_apply(inverse, fem_sub(wrench.linear, fem_mat_apply_transposed(m.mixed, turn))),
        turn};
}

/* From twice the kinetic energy of the piece and of its supports. */
static double inverse_mass_of(const sim_response *r, sim_spatial motion, double rate)
{
    const sim_piece *piece = r->piece;
    double sum = piece->mass * fem_dot(motion.linear, motion.linear) +
                 fem_dot(motion.angular, fem_mat_apply(piece->state.inertia, motion.angular));
    sum *= pow(rate, 4);
    for (const sim_bearing *s = r->supports.items; s < r->supports.items + r->supports.count; s++)
        sum += s->inverse_mass *
               pow(stiffness_of(s, rate) * fem_dot(s->normal, motion_at(motion, s->arm)), 2);
    return sum;
}

double sim_response_rigid(const sim_response *response, sim_point_load load, double rate)
{
    sim_spatial wrench = {load.force, fem_cross(load.arm, load.force)};
    return inverse_mass_of(response, rigid_motion(response, wrench, rate), rate);
}

/* --- Points, spread over the nodes --- */

/* Raises each node's weight to that of a bell round the point. Returns the mass under the bell. */
static double raise_weights(float *weights, const sim_response *r, fem_vec3 arm)
{
    const sim_flex_model *model = r->flex->model;
    fem_float4 point = fem_float4_from(arm);
    float nearest = HUGE_VALF, mass = 0;
    for (size_t n = 0; n < model->node_count; n++) {
        fem_float4 apart = model->rest[n] - point;
        nearest = FEM_MIN(nearest, fem_float4_sum(apart * apart));
    }
    float inverse = 1 / ((float)(r->radius * r->radius) + nearest);
    for (size_t n = 0; n < model->node_count; n++) {
        fem_float4 apart = model->rest[n] - point;
        float height = FEM_MAX(1 - inverse * fem_float4_sum(apart * apart), 0);
        weights[n] = FEM_MAX(weights[n], height * model->masses[n]);
        mass += height * model->masses[n];
    }
    return mass;
}

double sim_response_load(sim_response *r, const sim_point_load *loads, size_t count)
{
    const sim_flex_model *model = r->flex->model;
    float *weights = FEM_NEW(float, model->node_count);
    double first = 0, total = 0;
    fem_vec3 force = {0};
    for (size_t i = count; i-- > 0;) {
        first = raise_weights(weights, r, loads[i].arm);
        force = fem_add(force, loads[i].force);
    }
    for (size_t n = 0; n < model->node_count; n++)
        total += weights[n];
    for (size_t n = 0; n < model->node_count; n++) {
        if (weights[n] == 0)
            continue;
        fem_vec3 own = fem_scale(force, weights[n] / total);
        r->load[n] += fem_float4_from(own);
        r->wrench.angular =
            fem_add(r->wrench.angular, fem_cross(fem_from_float4(model->rest[n]), own));
    }
    r->wrench.linear = fem_add(r->wrench.linear, force);
    fem_free(weights);
    return total / first;
}

void sim_response_weigh(sim_response *r, fem_vec3 gravity)
{
    for (size_t n = 0; n < r->flex->model->node_count; n++)
        r->load[n] += r->flex->model->masses[n] * fem_float4_from(gravity);
    r->wrench.linear = fem_add_scaled(r->wrench.linear, r->piece->mass, gravity);
}

static void spread_support(sim_response *r, sim_bearing *support)
{
    const sim_flex_model *model = r->flex->model;
    float *weights = FEM_NEW(float, model->node_count);
    double total = raise_weights(weights, r, support->arm);
    support->arm = fem_vec(0, 0, 0);
    for (uint32_t n = 0; n < model->node_count; n++)
        if (weights[n] > 0) {
            FEM_PUSH(r->shares, (sim_node_share){n, (float)(weights[n] / total)});
            support->arm =
                fem_add_scaled(support->arm, weights[n] / total, fem_from_float4(model->rest[n]));
        }
    FEM_PUSH(r->share_ends, (uint32_t)r->shares.count);
    fem_free(weights);
}

void sim_response_build(sim_response *r, const sim_partition *partition)
{
    const sim_piece *piece = r->piece;
    const sim_body *body = piece->body;
    const sim_flex *own = sim_piece_flex(piece);
    sim_flex_model *model = NULL;
    if (!own) {
        sim_flex_source source =
            sim_flex_source_of(body->model, &body->topology, partition, sim_piece_number(piece));
        source.rest_centre = piece->rest_centre;
        source.numbers = FEM_TAKE(&r->pool, uint32_t, body->topology.mesh.node_count);
        source.threads = r->threads;
        model = sim_flex_model_new(&source);
    }
    sim_flex *flex = r->flex = sim_flex_new(own ? own->model : model);
    flex->own_model = model;
    flex->work.slowest = piece->frequency;
    if (own) {
        flex->work.frame = own->work.frame;
        flex->pin_count = own->pin_count;
        flex->clamp_count = own->clamp_count;
        flex->tie_count = own->tie_count;
        flex->pins = fem_copy(own->pins, own->pin_count + own->clamp_count, sizeof *own->pins);
        flex->ties = fem_copy(own->ties, own->tie_count, sizeof *own->ties);
    }
    for (size_t i = 0; i < flex->tie_count; i++)
        flex->ties[i].target = fem_float4_all(0);
    flex->work.tie_gradients = FEM_TAKE(&r->pool, fem_float4, flex->model->node_count);
    sim_preconditioner_choose(flex);
    r->load = FEM_TAKE(&r->pool, fem_float4, flex->model->row_count);
    for (size_t s = 0; s < r->supports.count; s++)
        spread_support(r, &r->supports.items[s]);
}

/* --- Conjugate gradients --- */

static double dot(const fem_float4 *a, const fem_float4 *b, size_t count)
{
    double sum = 0;
    for (size_t n = 0; n < count; n++)
        sum += fem_float4_sum(a[n] * b[n]);
    return sum;
}

/* Sets z to the vector, made small. Returns the factor. */
static float set_small(sim_response *r, const fem_float4 *vector)
{
    const sim_flex_model *model = r->flex->model;
    double square = 0;
    for (size_t n = 0; n < model->row_count; n++)
        square = fem_max(square, fem_float4_sum(vector[n] * vector[n]) *
                                     (n < model->node_count ? 1 : r->radius * r->radius));
    float factor = square > 0 ? (float)(SMALL * r->radius / sqrt(square)) : 1;
    for (size_t n = 0; n < model->row_count; n++)
        r->flex->state.z[n] = factor * vector[n];
    return factor;
}

static void patch_task(void *context, size_t patch)
{
    sim_flex *flex = context;
    sim_flex_evaluate(flex, patch, flex->state.z);
}

/* Adds `factor` times the supports' forces for these displacements, or with none for the motion. */
static void add_supports(fem_float4 *out, const sim_response *r, double rate, float factor,
                         const fem_float4 *vector, sim_spatial motion)
{
    for (size_t s = 0, first = 0; s < r->supports.count; first = r->share_ends.items[s++]) {
        const sim_bearing *support = &r->supports.items[s];
        fem_float4 moved = fem_float4_from(motion_at(motion, support->arm)),
                   normal = fem_float4_from(support->normal);
        const sim_node_share *shares = r->shares.items;
        for (size_t i = first; i < r->share_ends.items[s] && vector; i++)
            moved += shares[i].weight * vector[shares[i].node];
        float force = factor * (float)stiffness_of(support, rate) * fem_float4_sum(moved * normal);
        for (size_t i = first; i < r->share_ends.items[s]; i++)
            out[shares[i].node] += shares[i].weight * force * normal;
    }
}

static void multiply(fem_float4 *out, sim_response *r, const fem_float4 *vector, double rate)
{
    sim_flex *flex = r->flex;
    const sim_flex_model *model = flex->model;
    float back = 1 / set_small(r, vector), inertia = (float)(rate * rate);
    fem_parallel_for(r->threads, model->patch_count, patch_task, flex);
    sim_ties_evaluate(flex);
    for (size_t n = 0; n < model->row_count; n++)
        out[n] = inertia * model->masses[n] * vector[n];
    for (size_t n = 0; n < model->node_count && flex->tie_count > 0; n++)
        out[n] += back * flex->work.tie_gradients[n];
    for (size_t slot = 0; slot < model->slot_count; slot++)
        out[model->slot_nodes[slot]] += back * flex->work.slot_gradients[slot];
    add_supports(out, r, rate, 1, vector, (sim_spatial){0});
}

static void prepare_preconditioner(sim_response *r, double rate)
{
    sim_flex *flex = r->flex;
    sim_hessian_blocks blocks = {0};
    uint32_t *places = FEM_NEW(uint32_t, flex->model->node_count); /* plus 1 */
    for (size_t s = 0, i = 0; s < r->supports.count; s++)
        for (const sim_bearing *support = &r->supports.items[s]; i < r->share_ends.items[s]; i++) {
            sim_node_share share = r->shares.items[i];
            if (!places[share.node]) {
                FEM_PUSH(blocks, (sim_hessian_block){.node = share.node});
                places[share.node] = (uint32_t)blocks.count;
            }
            sim_hessian_block *block = &blocks.items[places[share.node] - 1];
            block->fine = block->coarse =
                fem_mat_add_scaled(block->coarse, share.weight * stiffness_of(support, rate),
                                   fem_mat_outer(support->normal, support->normal));
        }
    const sim_preconditioner *h = flex->work.preconditioner;
    double slowest = r->piece->motion_type == SIM_DYNAMIC ? r->piece->frequency : 0;
    memset(flex->state.z, 0, flex->model->row_count * sizeof *flex->state.z);
    if (h->warp)
        h->warp(flex);
    h->update(flex, fem_max(rate * rate, h->min_inertia_share * slowest * slowest), &blocks,
              r->threads);
    fem_free(blocks.items);
    fem_free(places);
}

/* From the flex's `gradient` to its `scaled`. Returns their product. */
static double precondition(sim_flex *flex, const fem_threads *threads)
{
    const sim_preconditioner *h = flex->work.preconditioner;
    size_t blocks = h->smooth_block ? flex->model->block_count : 0;
    sim_pins_project(flex, 0, flex->pin_count + flex->clamp_count, flex->work.gradient);
    for (size_t b = 0; b < blocks; b++)
        h->restrict_block(flex, &flex->work.blocks[b]);
    h->solve(flex, threads);
    for (size_t b = 0; b < blocks; b++) {
        h->smooth_block(flex, &flex->work.blocks[b]);
        h->prolong_block(flex, &flex->work.blocks[b]);
    }
    sim_pins_project(flex, 0, flex->pin_count + flex->clamp_count, flex->work.scaled);
    return dot(flex->work.gradient, flex->work.scaled, flex->model->row_count);
}

void sim_response_solve(sim_response *r, double rate)
{
    sim_flex *flex = r->flex;
    const sim_flex_model *model = flex->model;
    size_t count = model->row_count;
    fem_float4 *residual = flex->work.gradient, *direction = flex->work.direction,
               *product = flex->work.last_scaled, *u = flex->state.u;
    sim_spatial motion = rigid_motion(r, r->wrench, rate);
    for (size_t n = 0; n < count; n++) {
        fem_vec3 moved = motion_at(motion, fem_from_float4(model->rest[n]));
        double inertia = n < model->node_count ? rate * rate * model->masses[n] : 0;
        residual[n] = r->load[n] - fem_float4_from(fem_scale(moved, inertia));
        u[n] = direction[n] = fem_float4_all(0);
    }
    add_supports(residual, r, rate, -1, NULL, motion);
    prepare_preconditioner(r, rate);
    double last = 1, work = 0;
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        double square = precondition(flex, r->threads);
        if (!(square > TOLERANCE * TOLERANCE * work))
            break;
        for (size_t n = 0; n < count; n++)
            direction[n] = flex->work.scaled[n] + (float)(square / last) * direction[n];
        multiply(product, r, direction, rate);
        double length = square / dot(direction, product, count);
        if (!(length > 0 && isfinite(length)))
            break;
        for (size_t n = 0; n < count; n++) {
            u[n] += (float)length * direction[n];
            residual[n] -= (float)length * product[n];
        }
        work += length * square;
        last = square;
    }
    r->inverse_mass = inverse_mass_of(r, motion, rate);
    r->compliance =
        fem_max(dot(r->load, u, count) + fem_dot(r->wrench.linear, motion.linear) +
                    fem_dot(r->wrench.angular, motion.angular) - r->inverse_mass / (rate * rate),
                0);
    r->scale = set_small(r, u);
}
