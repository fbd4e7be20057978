#include "lattice/lattice.h"

#include "text/keywords.h"

/* Points are written to 12 digits, so a shift below this share of the lattice's size plus its
 * distance from the origin counts as 0. */
static const double ROUNDING = 2e-11;
static const char *const SCOPES[] = {"global", "local"}, *const AXES[] = {"x", "y", "z"},
                         *const RANKS[] = {"i", "j", "k"};

typedef struct {
    lattice *lattice;
    bool shaped;
    enum { HEAD, REST, MOVED } section;
    size_t filled; /* points of this section */
} parser;

/* Gives the lattice, or fails if its points have begun. */
static fem_status head_of(lattice **l, void *state, fem_lines *lines, fem_error *err)
{
    parser *r = state;
    *l = r->lattice;
    return r->section == HEAD ? FEM_OK
                              : fem_lines_fail(lines, err, "settings go before the points");
}

static fem_status read_basis(void *state, fem_lines *lines, fem_error *err)
{
    size_t choice = 0;
    FEM_TRY(keywords_choice(lines, &choice, BASIS_NAMES, FEM_COUNT(BASIS_NAMES), err));
    ((parser *)state)->lattice->basis = (basis)choice;
    return FEM_OK;
}

static fem_status read_scope(void *state, fem_lines *lines, fem_error *err)
{
    size_t choice = 0;
    FEM_TRY(keywords_choice(lines, &choice, SCOPES, FEM_COUNT(SCOPES), err));
    ((parser *)state)->lattice->local = choice;
    return FEM_OK;
}

static fem_status read_closed(void *state, fem_lines *lines, fem_error *err)
{
    lattice *l;
    size_t choice = 0;
    FEM_TRY(head_of(&l, state, lines, err));
    FEM_TRY(keywords_choice(lines, &choice, RANKS, FEM_COUNT(RANKS), err));
    l->closed[choice] = true;
    return FEM_OK;
}

static fem_status read_counts(void *state, fem_lines *lines, fem_error *err)
{
    lattice *l;
    double counts[3];
    FEM_TRY(head_of(&l, state, lines, err));
    FEM_TRY(keywords_numbers(lines, counts, 3, err));
    for (int a = 0; a < 3; a++) {
        if (counts[a] != floor(counts[a]) || counts[a] < 2 || counts[a] > MAX_ROW_POINTS)
            return fem_lines_fail(lines, err, "expected whole numbers from 2 to %d, not %g",
                                  MAX_ROW_POINTS, counts[a]);
        l->counts[a] = (size_t)counts[a];
    }
    return FEM_OK;
}

static fem_status take_shape(parser *r, lattice_shape shape, fem_lines *lines, fem_error *err)
{
    if (r->shaped)
        return fem_lines_fail(lines, err, "a lattice has one of box, cylinder, sphere and rest");
    r->shaped = true;
    r->lattice->shape = shape;
    return FEM_OK;
}

static fem_status read_box(void *state, fem_lines *lines, fem_error *err)
{
    double n[6];
    FEM_TRY(take_shape(state, SHAPE_BOX, lines, err));
    FEM_TRY(keywords_numbers(lines, n, 6, err));
    for (int a = 0; a < 3; a++)
        if (!(n[a + 3] - n[a] > 1e-12))
            return fem_lines_fail(lines, err, "expected the low corner and then the high one");
    ((parser *)state)->lattice->box =
        (fem_aabb){fem_vec(n[0], n[1], n[2]), fem_vec(n[3], n[4], n[5])};
    return FEM_OK;
}

static fem_status read_round(parser *r, lattice_shape shape, fem_lines *lines, fem_error *err)
{
    double n[5] = {[4] = 1};
    size_t axis = 0;
    FEM_TRY(take_shape(r, shape, lines, err));
    FEM_TRY(keywords_choice(lines, &axis, AXES, FEM_COUNT(AXES), err));
    FEM_TRY(keywords_numbers(lines, n, shape == SHAPE_CYLINDER ? 5 : 4, err));
    if (!(n[3] > 0 && n[4] > 0))
        return fem_lines_fail(lines, err, "expected a size above 0");
    r->lattice->axis = (int)axis;
    r->lattice->centre = fem_vec(n[0], n[1], n[2]);
    r->lattice->radius = n[3];
    r->lattice->length = n[4];
    return FEM_OK;
}

static fem_status read_cylinder(void *state, fem_lines *lines, fem_error *err)
{
    return read_round(state, SHAPE_CYLINDER, lines, err);
}

static fem_status read_sphere(void *state, fem_lines *lines, fem_error *err)
{
    return read_round(state, SHAPE_SPHERE, lines, err);
}

static fem_status end_head(parser *r, fem_lines *lines, fem_error *err)
{
    if (r->lattice->counts[0] == 0)
        return fem_lines_fail(lines, err, "the lattice has no counts yet, such as 'points 4 4 4'");
    if (!r->shaped)
        return fem_lines_fail(lines, err, "the lattice has no box, cylinder, sphere or rest yet");
    if (lattice_check_counts(r->lattice, err) != FEM_OK)
        return fem_fail_within(err, FEM_BAD_INPUT, "%s, line %zu", lines->name, lines->number);
    lattice_lay_out(r->lattice);
    return FEM_OK;
}

static fem_status check_filled(const parser *r, fem_lines *lines, fem_error *err)
{
    const lattice *l = r->lattice;
    if (r->filled == lattice_point_count(l))
        return FEM_OK;
    return fem_lines_fail(lines, err, "the points end after %zu, expected %zu x %zu x %zu = %zu",
                          r->filled, l->counts[0], l->counts[1], l->counts[2],
                          lattice_point_count(l));
}

static fem_status read_rest(void *state, fem_lines *lines, fem_error *err)
{
    parser *r = state;
    FEM_TRY(take_shape(r, SHAPE_FREE, lines, err));
    r->section = REST;
    return end_head(r, lines, err);
}

static fem_status read_moved(void *state, fem_lines *lines, fem_error *err)
{
    parser *r = state;
    if (r->section == MOVED)
        return fem_lines_fail(lines, err, "the moved points have begun already");
    FEM_TRY(r->section == HEAD ? end_head(r, lines, err) : check_filled(r, lines, err));
    r->section = MOVED;
    r->filled = 0;
    return FEM_OK;
}

static fem_status read_point(void *state, fem_vec3 point, fem_lines *lines, fem_error *err)
{
    parser *r = state;
    lattice *l = r->lattice;
    if (r->section == HEAD)
        FEM_TRY(read_moved(r, lines, err));
    if (r->filled == lattice_point_count(l))
        return fem_lines_fail(lines, err, "a point too many: the lattice has %zu", r->filled);
    if (r->section == REST)
        l->rest[r->filled] = point;
    else
        l->shifts[r->filled] = fem_sub(point, l->rest[r->filled]);
    r->filled++;
    return FEM_OK;
}

static fem_status end_file(void *state, fem_lines *lines, fem_error *err)
{
    parser *r = state;
    lattice *l = r->lattice;
    FEM_TRY(r->section == HEAD ? end_head(r, lines, err) : check_filled(r, lines, err));
    if (!lattice_index(l))
        return fem_lines_fail(lines, err, "at rest, the lattice is flat or folds over itself");
    for (size_t p = 0; p < lattice_point_count(l); p++)
        if (fem_length(l->shifts[p]) <= ROUNDING * (l->size + fem_length(l->rest[p])))
            l->shifts[p] = fem_vec(0, 0, 0);
    lattice_update(l);
    return FEM_OK;
}

fem_status lattice_read(lattice *l, const char *path, fem_error *err)
{
    static const keyword keywords[] = {
        {"basis", read_basis},   {"scope", read_scope}, {"points", read_counts},
        {"closed", read_closed}, {"box", read_box},     {"cylinder", read_cylinder},
        {"sphere", read_sphere}, {"rest", read_rest},   {"moved", read_moved}};
    static const grammar rules = {keywords, FEM_COUNT(keywords), read_point, end_file};
    return keywords_read(&rules, &(parser){.lattice = l}, path, err);
}

/* Prints values below 1e-14 of `size` as 0. */
static void write_vector(FILE *file, fem_vec3 v, double size, int width)
{
    for (int a = 0; a < 3; a++)
        fprintf(file, " %*.12g", width, fabs(v.at[a]) < 1e-14 * size ? 0 : v.at[a]);
}

static void write_points(const lattice *l, FILE *file, double size, bool moved)
{
    fprintf(file, "\n%s  # x y z of each point; after it, its i j k\n", moved ? "moved" : "rest");
    for (size_t p = 0; p < lattice_point_count(l); p++) {
        if (p > 0 && p % lattice_stride(l, 2) == 0)
            fputc('\n', file);
        write_vector(file, fem_add_scaled(l->rest[p], moved, l->shifts[p]), size, 15);
        fprintf(file, "  # %zu %zu %zu\n", lattice_coordinate(l, p, 0), lattice_coordinate(l, p, 1),
                lattice_coordinate(l, p, 2));
    }
}

void lattice_write(const lattice *l, FILE *file)
{
    double size = fem_aabb_diagonal(fem_aabb_of(l->rest, lattice_point_count(l)));
    fprintf(file, "# A lattice for femwarp --lattice. Edit the moved points.\n");
    fprintf(file, "basis %s  # bernstein or bspline\n", BASIS_NAMES[l->basis]);
    fprintf(file, "scope %s  # global or local\n", SCOPES[l->local]);
    fprintf(file, "points %zu %zu %zu\n", l->counts[0], l->counts[1], l->counts[2]);
    if (l->shape == SHAPE_FREE) {
        for (int a = 0; a < 3; a++)
            if (l->closed[a])
                fprintf(file, "closed %s\n", RANKS[a]);
        write_points(l, file, size, false);
    } else if (l->shape == SHAPE_BOX) {
        fputs("box", file);
        write_vector(file, l->box.low, size, 0);
        write_vector(file, l->box.high, size, 0);
        fputc('\n', file);
    } else {
        fprintf(file, "%s %s", l->shape == SHAPE_SPHERE ? "sphere" : "cylinder", AXES[l->axis]);
        write_vector(file, l->centre, size, 0);
        fprintf(file, " %.12g", l->radius);
        if (l->shape == SHAPE_CYLINDER)
            fprintf(file, " %.12g", l->length);
        fputs("  # i runs out from the axis, j round it, k along it\n", file);
    }
    write_points(l, file, size, true);
}
