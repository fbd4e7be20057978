#include "deformers/freeform.h"

#include "lattice/lattice.h"
#include "table/points.h"
#include "text/keywords.h"

#include <string.h>

static const double REACHED = 1e-7, DIFFERENCE = 1e-4; /* of the lattice's size */
/* A shift of this many lattice sizes suggests conflicting drags. */
static const double SUSPECT_SHIFT = 5;
enum { FITTED_CELLS = 6 }; /* along the longest side */

typedef struct {
    lattice lattice; /* has no points until it is read or fitted */
    FEM_LIST(drag) drags;
} freeform;

static fem_vec3 move(const void *self, fem_vec3 point, double amount, fem_mat3 *jacobian)
{
    const lattice *l = &((const freeform *)self)->lattice;
    lattice_sample sample;
    fem_vec3 shift = {0};
    fem_mat3 slopes = {0};
    bool inside = lattice_locate(l, point, &sample);
    if (inside)
        shift = lattice_shift(l, &sample, jacobian ? &slopes : NULL);
    if (jacobian)
        *jacobian = inside && sample.singular
                        ? deformer_differences(&FREEFORM, self, point, amount, DIFFERENCE * l->size)
                        : fem_mat_add_scaled(fem_mat_identity(), amount, slopes);
    return fem_add_scaled(point, amount, shift);
}

static void fit(freeform *f, fem_aabb bounds)
{
    for (size_t d = 0; d < f->drags.count; d++)
        bounds = fem_aabb_include(bounds, f->drags.items[d].from);
    fem_vec3 size = fem_aabb_size(bounds);
    double longest = fem_max(fem_aabb_longest_side(bounds), 1e-300);
    f->lattice.basis = BSPLINE;
    for (int a = 0; a < 3; a++)
        f->lattice.counts[a] = 1 + (size_t)fem_max(round(FITTED_CELLS * size.at[a] / longest), 1);
    lattice_fit(&f->lattice, (fem_vec3[]){bounds.low, bounds.high}, 2);
    lattice_index(&f->lattice);
    lattice_update(&f->lattice);
}

static void report(const freeform *f, fem_text *notes)
{
    double worst = 0, longest = 0;
    size_t missed = 0;
    for (const drag *d = f->drags.items; d < f->drags.items + f->drags.count; d++) {
        double miss = fem_distance(move(f, d->from, d->weight, NULL), d->to);
        missed += miss > REACHED * f->lattice.size;
        worst = fem_max(worst, miss);
    }
    for (size_t p = 0; p < lattice_point_count(&f->lattice); p++)
        longest = fem_max(longest, fem_length(f->lattice.shifts[p]));
    if (missed > 0)
        fem_text_add(notes,
                     "%zu of %zu dragged points cannot reach their targets, and miss by up to %.3g "
                     "m: give them a finer lattice that holds them\n",
                     missed, f->drags.count, worst);
    else if (longest > SUSPECT_SHIFT * f->lattice.size)
        fem_text_add(notes,
                     "the drags move the lattice by up to %.3g m: a finer one would need less\n",
                     longest);
}

static void prepare(deformer *d, fem_aabb bounds, fem_text *notes)
{
    freeform *f = d->self;
    if (f->drags.count == 0)
        return;
    if (!f->lattice.rest)
        fit(f, bounds);
    for (size_t i = 0; i < f->drags.count; i++)
        f->drags.items[i].weight = deformer_weight(d, f->drags.items[i].from, &(fem_vec3){0});
    lattice_drag(&f->lattice, f->drags.items, f->drags.count);
    report(f, notes);
}

static void outline(const void *self, double amount, control_net *out)
{
    const lattice *l = &((const freeform *)self)->lattice;
    for (uint32_t p = 0; p < lattice_point_count(l); p++) {
        FEM_PUSH(out->points, fem_add_scaled(l->rest[p], amount, l->shifts[p]));
        if (l->welds[p] == p)
            FEM_PUSH(out->handles, p);
        for (int a = 0; a < 3; a++) {
            size_t rank = lattice_coordinate(l, p, a), next = (rank + 1) % l->counts[a];
            size_t q = p + next * lattice_stride(l, a) - rank * lattice_stride(l, a);
            if ((next > 0 || l->closed[a]) && l->welds[p] != l->welds[q] &&
                (l->welds[p] == p || l->welds[q] == q)) {
                FEM_PUSH(out->links, p);
                FEM_PUSH(out->links, (uint32_t)q);
            }
        }
    }
}

static void release(void *self)
{
    freeform *f = self;
    lattice_free(&f->lattice);
    free(f->drags.items);
    free(f);
}

const deformer_kind FREEFORM = {move, prepare, outline, release, "lattice"};

static freeform *start(deformer *d)
{
    if (!d->kind) {
        d->kind = &FREEFORM;
        d->self = FEM_NEW(freeform, 1);
    }
    return d->self;
}

fem_status freeform_parse_lattice(deformer *d, const char *path, fem_error *err)
{
    return lattice_read(&start(d)->lattice, path, err);
}

static void add_drag(freeform *f, const double n[6])
{
    FEM_PUSH(f->drags, (drag){fem_vec(n[0], n[1], n[2]), fem_vec(n[3], n[4], n[5]), 1});
}

fem_status freeform_parse_drag(deformer *d, const char *text, fem_error *err)
{
    double numbers[6];
    bool valid = fem_parse_numbers(numbers, 6, text, strlen(text));
    for (int i = 0; valid && i < 6; i++)
        valid = fabs(numbers[i]) <= LARGEST_NUMBER;
    if (!valid)
        return fem_fail(err, FEM_USAGE, "expected a point and its target: x,y,z,X,Y,Z");
    add_drag(start(d), numbers);
    return FEM_OK;
}

fem_status freeform_parse_drags(deformer *d, const char *path, fem_error *err)
{
    freeform *f = start(d);
    FEM_TRY(keywords_check_path(path, err));
    fem_coordinates numbers = {0};
    fem_status status = fem_coordinates_read(&numbers, path, "xyzXYZ", LARGEST_NUMBER, err);
    for (size_t i = 0; status == FEM_OK && i < numbers.count; i += 6)
        add_drag(f, numbers.items + i);
    free(numbers.items);
    if (status == FEM_OK && numbers.count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "%s has no drags: expected lines of x y z X Y Z", path);
    return status;
}

const lattice *freeform_lattice(const deformer *d)
{
    return &((const freeform *)d->self)->lattice;
}
