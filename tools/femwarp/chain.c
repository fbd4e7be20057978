#include "chain.h"

#include "deformers/deformer.h"
#include "deformers/freeform.h"
#include "import/region.h"

#include <string.h>

static const double DEFAULT_FALLOFF = 0.2; /* of the longest side */
static const double AMOUNT_STEP = 1e-5;    /* for central differences */
static const double FARTHEST = 1e15;       /* [m] */
enum { BLOCK = 4096 };                     /* points to a task */

static const struct {
    const char *name;
    fem_status (*parse)(deformer *d, const char *text, fem_error *err);
    const deformer_kind *joins; /* without a region, it extends a preceding one of this kind */
} OPTIONS[] = {{"twist", twist_parse, NULL},
               {"bend", bend_parse, NULL},
               {"taper", taper_parse, NULL},
               {"lattice", freeform_parse_lattice, NULL},
               {"drag", freeform_parse_drag, &FREEFORM},
               {"drags", freeform_parse_drags, &FREEFORM},
               {"wire", wires_parse, &WIRES}};

fem_status chain_split(char **value, fem_region *region, const char *text, fem_error *err)
{
    static const char *const starts[] = {"@box:", "@sphere:", "@near:", "@mesh:"};
    const char *at = strchr(text, '@');
    for (bool found = false; at; at = strchr(at + 1, '@')) {
        for (size_t i = 0; i < FEM_COUNT(starts); i++)
            found |= strncmp(at, starts[i], strlen(starts[i])) == 0;
        if (found || strcmp(at, "@all") == 0)
            break;
    }
    *value = fem_format("%.*s", (int)(at ? (size_t)(at - text) : strlen(text)), text);
    *region = (fem_region){0};
    return at ? fem_region_read(region, at + 1, err) : FEM_OK;
}

fem_status chain_option(const fem_option *option, const char *text, fem_error *err)
{
    chain *c = option->target;
    size_t row = 0, count = c->deformers.count;
    FEM_TRY(FEM_CHOOSE(&row, option->name, OPTIONS, err));
    char *value = NULL;
    fem_region region;
    fem_status status = chain_split(&value, &region, text, err);
    if (status == FEM_OK) {
        const deformer *last = count ? &c->deformers.items[count - 1] : NULL;
        bool joins = last && last->kind == OPTIONS[row].joins && !region.text &&
                     (last->kind == &FREEFORM || !last->region.text);
        if (!joins)
            FEM_PUSH(c->deformers, (deformer){.region = region, .falloff = -1});
        status = OPTIONS[row].parse(&c->deformers.items[c->deformers.count - 1], value, err);
    }
    if (status == FEM_USAGE && strchr(value, '@') && !region.text)
        fem_error_set(err, "expected a region after @: box:x0,y0,z0,x1,y1,z1, sphere:x,y,z,r, "
                           "near:x,y,z or mesh:FILE");
    free(value);
    return status;
}

fem_status chain_option_falloff(const fem_option *option, const char *text, fem_error *err)
{
    chain *c = option->target;
    deformer *last = c->deformers.count ? &c->deformers.items[c->deformers.count - 1] : NULL;
    if (!last || !last->region.text)
        return fem_fail(err, FEM_USAGE,
                        "it goes after a deformer that has a region, such as --twist "
                        "y,90@sphere:0,1,0,0.5");
    return fem_option_real(&(fem_option){.target = &last->falloff, .high = FARTHEST}, text, err);
}

static fem_status check_reach(const deformer *d, const point_list *points, fem_aabb bounds,
                              fem_error *err)
{
    for (size_t p = 0; p < points->count; p++)
        if (deformer_weight(d, points->items[p], &(fem_vec3){0}) > 0)
            return FEM_OK;
    return fem_fail(err, FEM_BAD_INPUT,
                    "the region %.300s of the %s is empty: it reaches no vertex. At that stage the "
                    "bounds are box:%.9g,%.9g,%.9g,%.9g,%.9g,%.9g",
                    d->region.text, d->kind->name, bounds.low.x, bounds.low.y, bounds.low.z,
                    bounds.high.x, bounds.high.y, bounds.high.z);
}

fem_status chain_prepare(chain *c, point_list *points, bool fixed, fem_text *notes, fem_error *err)
{
    for (size_t i = 0; i < c->deformers.count; i++) {
        deformer *d = &c->deformers.items[i];
        if (i > 0) {
            warp_counts counts = {0};
            chain before = {{d - 1, 1, 1}, c->team};
            warp_points(&(warp){&before, .amount = 1}, points->items, NULL, points->count, &counts);
            FEM_TRY(warp_check(&counts, err));
        }
        fem_aabb bounds = fem_aabb_of(points->items, points->count);
        if (d->falloff < 0)
            d->falloff = DEFAULT_FALLOFF * fem_aabb_longest_side(bounds);
        if (fixed && d->region.text)
            FEM_TRY(check_reach(d, points, bounds, err));
        if (d->kind->prepare)
            d->kind->prepare(d, bounds, notes);
    }
    return FEM_OK;
}

/* The falloff scales the deformer's amount. Blending positions instead would shrink a twisted or
 * bent part. */
static fem_vec3 move_by(const deformer *d, fem_vec3 point, double amount, fem_mat3 *jacobian)
{
    fem_vec3 gradient;
    double share = amount * deformer_weight(d, point, &gradient);
    if (share == 0) {
        if (jacobian)
            *jacobian = fem_mat_identity();
        return point;
    }
    fem_vec3 moved = d->kind->move(d->self, point, share, jacobian);
    if (jacobian && fem_dot(gradient, gradient) > 0) {
        fem_vec3 change = fem_sub(d->kind->move(d->self, point, share + AMOUNT_STEP, NULL),
                                  d->kind->move(d->self, point, share - AMOUNT_STEP, NULL));
        *jacobian = fem_mat_add_scaled(*jacobian, amount / (2 * AMOUNT_STEP),
                                       fem_mat_outer(change, gradient));
    }
    return moved;
}

fem_vec3 chain_move(const chain *c, fem_vec3 point, double amount, fem_mat3 *jacobian)
{
    if (jacobian)
        *jacobian = fem_mat_identity();
    for (size_t i = 0; i < c->deformers.count; i++) {
        fem_mat3 own;
        point = move_by(&c->deformers.items[i], point, amount, jacobian ? &own : NULL);
        if (jacobian)
            *jacobian = i == 0 ? own : fem_mat_mul(own, *jacobian);
    }
    return point;
}

fem_vec3 warp_move(const warp *w, fem_vec3 point, fem_mat3 *jacobian)
{
    if (!w->placed)
        return chain_move(w->chain, point, w->amount, jacobian);
    fem_vec3 own = fem_mat_apply_transposed(w->axes, fem_sub(point, w->origin));
    fem_vec3 shift = fem_sub(chain_move(w->chain, own, w->amount, jacobian), own);
    if (jacobian)
        *jacobian = fem_mat_rotate(w->axes, *jacobian);
    return fem_add(point, fem_mat_apply(w->axes, shift));
}

typedef struct {
    const warp *warp;
    fem_vec3 *points;
    float (*normals)[3];
    size_t count;
    warp_counts *block_counts;
} job;

static void transform_normal(float normal[3], fem_mat3 jacobian)
{
    fem_vec3 before = fem_from_floats(normal);
    fem_vec3 turned = fem_mat_apply(fem_mat_cofactor(jacobian), before);
    double length = fem_length(turned);
    if (length > 0 && isfinite(length) && fem_distance(turned, before) > 0)
        fem_to_floats(normal, fem_scale(turned, 1 / length));
}

static void warp_block(void *context, size_t block)
{
    const job *j = context;
    warp_counts counts = {0};
    for (size_t p = block * BLOCK; p < FEM_MIN((block + 1) * BLOCK, j->count); p++) {
        fem_mat3 jacobian;
        fem_vec3 moved = warp_move(j->warp, j->points[p], j->normals ? &jacobian : NULL);
        counts.moved += fem_distance(moved, j->points[p]) > 0;
        counts.lost += !(fem_dot(moved, moved) < FARTHEST * FARTHEST);
        j->points[p] = moved;
        if (j->normals) {
            counts.folded += !(fem_mat_det(jacobian) > 0);
            transform_normal(j->normals[p], jacobian);
        }
    }
    j->block_counts[block] = counts;
}

void warp_points(const warp *w, fem_vec3 *points, float (*normals)[3], size_t count,
                 warp_counts *counts)
{
    size_t block_count = (count + BLOCK - 1) / BLOCK;
    job j = {w, points, normals, count, FEM_NEW(warp_counts, block_count)};
    fem_parallel_for(w->chain->team, block_count, warp_block, &j);
    for (size_t b = 0; b < block_count; b++) {
        counts->moved += j.block_counts[b].moved;
        counts->folded += j.block_counts[b].folded;
        counts->lost += j.block_counts[b].lost;
    }
    free(j.block_counts);
}

fem_status warp_check(const warp_counts *counts, fem_error *err)
{
    if (counts->lost > 0)
        return fem_fail(err, FEM_BAD_INPUT,
                        "the warp throws %zu points further than %g m: weaken it", counts->lost,
                        FARTHEST);
    return FEM_OK;
}

void chain_free(chain *c)
{
    for (size_t i = 0; i < c->deformers.count; i++) {
        deformer *d = &c->deformers.items[i];
        if (d->kind)
            d->kind->release(d->self);
        fem_region_free(&d->region);
    }
    free(c->deformers.items);
    *c = (chain){0};
}
