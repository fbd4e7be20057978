#include "deformers/deformer.h"

#include "base/rotation.h"
#include "deformers/curve.h"
#include "text/keywords.h"

static const double DEFAULT_BLEND = 2, MAX_BLEND = 10;
static const double DIFFERENCE = 1e-5; /* of the least radius: the step for the Jacobian */
enum { LINKS_PER_SPAN = 8 };

typedef struct {
    curve rest, moved;
    double radius; /* [m] */
    double scale;
} wire;

typedef struct {
    FEM_LIST(wire) wires;
    double blend; /* a wire's weight is |displacement|^blend */
    double min_radius;
} wire_set;

/* The least rotation from one direction to another, as a rotation vector. */
static fem_vec3 rotation_between(fem_vec3 from, fem_vec3 to)
{
    fem_vec3 axis = fem_cross(from, to);
    double sine = fem_length(axis), cosine = fem_dot(from, to);
    if (cosine < 0 && sine < -1e-12 * cosine)
        return fem_scale(fem_perpendicular(fem_unit(from)), FEM_PI);
    return sine > 0 ? fem_scale(axis, atan2(sine, cosine) / sine) : axis;
}

/* The point is scaled and turned about the nearest point of the rest curve, and carried with it,
 * each by the share (1 - d^2)^2, where d is its distance over the radius. */
static fem_vec3 wire_shift(const wire *w, fem_vec3 point, double amount)
{
    double t = 0;
    if (!curve_nearest(&w->rest, point, w->radius, &t))
        return fem_vec(0, 0, 0);
    curve_sample rest = curve_at(&w->rest, t), moved = curve_at(&w->moved, t);
    fem_vec3 arm = fem_sub(point, rest.point);
    double room = fem_max(1 - fem_dot(arm, arm) / (w->radius * w->radius), 0);
    double share = amount * room * room;
    fem_vec3 turn = fem_scale(rotation_between(rest.tangent, moved.tangent), share);
    fem_vec3 turned =
        fem_mat_apply(fem_rotation_from_vector(turn), fem_scale(arm, 1 + (w->scale - 1) * share));
    return fem_add_scaled(fem_sub(turned, arm), share, fem_sub(moved.point, rest.point));
}

static fem_vec3 move(const void *self, fem_vec3 point, double amount, fem_mat3 *jacobian)
{
    const wire_set *b = self;
    fem_vec3 sum = {0};
    double total = 0;
    for (size_t i = 0; i < b->wires.count; i++) {
        fem_vec3 shift = wire_shift(&b->wires.items[i], point, amount);
        double length = fem_length(shift), weight = length > 0 ? pow(length, b->blend) : 0;
        sum = fem_add_scaled(sum, weight, shift);
        total += weight;
    }
    bool pulled = total > 1e-300;
    if (jacobian)
        *jacobian =
            pulled ? deformer_differences(&WIRES, self, point, amount, DIFFERENCE * b->min_radius)
                   : fem_mat_identity();
    return pulled ? fem_add_scaled(point, 1 / total, sum) : point;
}

static void outline(const void *self, double amount, control_net *out)
{
    const wire_set *b = self;
    for (const wire *w = b->wires.items; w < b->wires.items + b->wires.count; w++) {
        size_t links = LINKS_PER_SPAN * curve_span_count(&w->moved);
        for (size_t i = 0; i <= links; i++) {
            double t = (double)i / (double)links;
            fem_vec3 rest = curve_at(&w->rest, t).point;
            uint32_t index = (uint32_t)out->points.count;
            FEM_PUSH(out->points,
                     fem_add_scaled(rest, amount, fem_sub(curve_at(&w->moved, t).point, rest)));
            if (i % LINKS_PER_SPAN == 0 && i / LINKS_PER_SPAN < w->moved.points.count)
                FEM_PUSH(out->handles, index);
            if (i > 0) {
                FEM_PUSH(out->links, index - 1);
                FEM_PUSH(out->links, index);
            }
        }
    }
}

static void release(void *self)
{
    wire_set *b = self;
    for (size_t i = 0; i < b->wires.count; i++) {
        curve_free(&b->wires.items[i].rest);
        curve_free(&b->wires.items[i].moved);
    }
    free(b->wires.items);
    free(b);
}

const deformer_kind WIRES = {
    .move = move, .control_net = outline, .release = release, .name = "wires"};

typedef struct {
    wire_set *wire_set;
    wire next; /* the one that is being read */
    bool begun, in_moved;
} parser;

static fem_status end_wire(void *state, fem_lines *lines, fem_error *err)
{
    parser *r = state;
    wire *w = &r->next;
    if (w->rest.points.count == 0)
        return fem_lines_fail(lines, err, "a wire ends here with no points under 'rest'");
    if (w->radius == 0)
        return fem_lines_fail(lines, err, "a wire ends here with no 'radius'");
    if (r->in_moved && w->moved.points.count == 0)
        return fem_lines_fail(lines, err, "a wire ends here with no points under 'moved'");
    if (w->rest.closed && w->rest.points.count < 3)
        return fem_lines_fail(lines, err, "a closed wire ends here with fewer than 3 points");
    for (size_t i = 0; !r->in_moved && i < w->rest.points.count; i++)
        FEM_PUSH(w->moved.points, w->rest.points.items[i]);
    w->moved.closed = w->rest.closed;
    curve_index(&w->rest);
    r->wire_set->min_radius = fem_min(r->wire_set->min_radius, w->radius);
    FEM_PUSH(r->wire_set->wires, *w);
    *r = (parser){r->wire_set, .next.scale = 1};
    return FEM_OK;
}

static fem_status read_wire(void *state, fem_lines *lines, fem_error *err)
{
    parser *r = state;
    if (r->begun)
        FEM_TRY(end_wire(r, lines, err));
    r->begun = true;
    return FEM_OK;
}

static fem_status read_point(void *state, fem_vec3 point, fem_lines *lines, fem_error *err)
{
    parser *r = state;
    curve *c = r->in_moved ? &r->next.moved : &r->next.rest;
    if (!r->in_moved && c->points.count > 0 &&
        fem_distance(c->points.items[c->points.count - 1], point) == 0)
        return fem_lines_fail(lines, err, "this point repeats the one before it");
    FEM_PUSH(c->points, point);
    r->begun = true;
    return FEM_OK;
}

static fem_status read_rest(void *state, fem_lines *lines, fem_error *err)
{
    parser *r = state;
    if (r->next.rest.points.count > 0 || r->in_moved)
        return fem_lines_fail(lines, err,
                              "a wire has one 'rest', first: start another with 'wire'");
    return FEM_OK;
}

static fem_status read_moved(void *state, fem_lines *lines, fem_error *err)
{
    parser *r = state;
    if (r->next.rest.points.count == 0 || r->in_moved)
        return fem_lines_fail(lines, err, "a wire has one 'moved', after its points at rest");
    r->in_moved = true;
    return FEM_OK;
}

static fem_status read_radius(void *state, fem_lines *lines, fem_error *err)
{
    double *radius = &((parser *)state)->next.radius;
    FEM_TRY(keywords_numbers(lines, radius, 1, err));
    return *radius > 1e-12 ? FEM_OK : fem_lines_fail(lines, err, "expected a radius above 0");
}

static fem_status read_scale(void *state, fem_lines *lines, fem_error *err)
{
    double *scale = &((parser *)state)->next.scale;
    FEM_TRY(keywords_numbers(lines, scale, 1, err));
    return *scale >= 0 ? FEM_OK : fem_lines_fail(lines, err, "a scale cannot be negative");
}

static fem_status read_closed(void *state, fem_lines *lines, fem_error *err)
{
    (void)lines;
    (void)err;
    ((parser *)state)->next.rest.closed = true;
    return FEM_OK;
}

static fem_status read_blend(void *state, fem_lines *lines, fem_error *err)
{
    double *blend = &((parser *)state)->wire_set->blend;
    FEM_TRY(keywords_numbers(lines, blend, 1, err));
    if (*blend < 1 || *blend > MAX_BLEND)
        return fem_lines_fail(lines, err, "expected a blend from 1 to %g", MAX_BLEND);
    return FEM_OK;
}

fem_status wires_parse(deformer *d, const char *path, fem_error *err)
{
    static const keyword keywords[] = {{"wire", read_wire},   {"radius", read_radius},
                                       {"scale", read_scale}, {"closed", read_closed},
                                       {"rest", read_rest},   {"moved", read_moved},
                                       {"blend", read_blend}};
    static const grammar rules = {keywords, FEM_COUNT(keywords), read_point, end_wire};
    if (!d->kind) {
        const wire_set empty = {.blend = DEFAULT_BLEND, .min_radius = HUGE_VAL};
        d->kind = &WIRES;
        d->self = fem_copy(&empty, 1, sizeof empty);
    }
    parser r = {d->self, .next.scale = 1};
    fem_status status = keywords_read(&rules, &r, path, err);
    curve_free(&r.next.rest);
    curve_free(&r.next.moved);
    return status;
}
