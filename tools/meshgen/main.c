#include "rig.h"
#include "tool/tool.h"

#include <string.h>

typedef struct {
    const char *name;
    shape_maker *make;
    dimensions usual; /* 0 for what it does not have */
    size_t min_res;
    double thickest; /* wall, as a share of the radius and of the height */
} shape;

static const shape SHAPES[] = {
    {"box", make_box, {.res = 1}, 1, 0},
    {"sphere", make_sphere, {.radius = 0.5, .res = 96}, 3, 0},
    {"cylinder", make_cylinder, {.radius = 0.5, .height = 1, .res = 64}, 3, 0},
    {"tube", make_tube, {.radius = 0.5, .height = 1, .res = 64}, 3, 0},
    {"ess", make_ess, {.radius = 0.5, .res = 48}, 6, 0},
    {"roof", make_roof, {.radius = 0.5, .res = 32}, 2, 0},
    {"sheet", make_sheet, {.res = 16}, 1, 0},
    {"airfoil", make_airfoil, {.res = 64, .naca = 2412}, 3, 0},
    {"arch", make_arch, {.radius = 0.5, .thickness = 0.1, .res = 48}, 2, 0.9},
    {"pot", make_pot, {.radius = 0.12, .height = 0.3, .thickness = 0.012, .res = 64}, 3, 0.2},
    {"vase", make_vase, {.radius = 0.12, .height = 0.3, .res = 62}, 3, 0},
    {"bowl", make_bowl, {.radius = 0.5, .height = 0.35, .thickness = 0.05, .res = 64}, 3, 0.3},
    {"bunny", make_bunny, {.triangles = 20000}, 0, 0},
    {"figure", make_figure, {.triangles = 3000}, 0, 0},
};

static const double SMALLEST = 1e-9, LARGEST = 1e9; /* [m] */

typedef struct {
    dimensions asked;
    fem_vec3 size; /* 0 when not given; only x for the longest side */
    bool quads, rigged;
} request;

static fem_status parse_size(const fem_option *option, const char *text, fem_error *err)
{
    fem_vec3 *size = option->target;
    size_t count = strchr(text, ',') ? 3 : 1;
    *size = fem_vec(0, 0, 0);
    if (!fem_parse_numbers(size->at, count, text, strlen(text)))
        return fem_fail(err, FEM_USAGE, "expected X,Y,Z, or one number for the longest side");
    for (size_t i = 0; i < count; i++) /* the height of a sheet is 0 */
        if ((size->at[i] < SMALLEST || size->at[i] > LARGEST) && !(i == 1 && size->y == 0))
            return fem_fail(err, FEM_USAGE, "expected lengths from %g to %g", SMALLEST, LARGEST);
    return FEM_OK;
}

static fem_status check_applies(const shape *s, const dimensions *asked, fem_error *err)
{
    const struct {
        const char *option;
        bool stray;
    } rows[] = {{"radius", asked->radius > 0 && s->usual.radius == 0},
                {"height", asked->height > 0 && s->usual.height == 0},
                {"thickness", asked->thickness > 0 && s->usual.thickness == 0},
                {"res", asked->res && !s->usual.res},
                {"naca", asked->naca && !s->usual.naca},
                {"triangles", asked->triangles && !s->usual.triangles}};
    for (size_t i = 0; i < FEM_COUNT(rows); i++)
        if (rows[i].stray)
            return fem_fail(err, FEM_USAGE, "the %s has no --%s: see meshgen --help", s->name,
                            rows[i].option);
    return FEM_OK;
}

/* What is not given keeps its proportion to the radius. */
static fem_status resolve_dimensions(dimensions *d, const shape *s, const dimensions *asked,
                                     fem_error *err)
{
    FEM_TRY(check_applies(s, asked, err));
    *d = s->usual;
    double growth = asked->radius > 0 ? asked->radius / d->radius : 1;
    d->radius = asked->radius > 0 ? asked->radius : d->radius;
    d->height = asked->height > 0 ? asked->height : growth * d->height;
    double thickest = s->thickest * (d->height > 0 ? fem_min(d->radius, d->height) : d->radius);
    d->thickness =
        asked->thickness > 0 ? asked->thickness : fem_min(growth * d->thickness, thickest);
    d->res = asked->res ? asked->res : d->res;
    d->naca = asked->naca ? asked->naca : d->naca;
    d->triangles = asked->triangles ? asked->triangles : d->triangles;
    if (d->res < s->min_res)
        return fem_fail(err, FEM_USAGE, "the %s needs --res %zu or more", s->name, s->min_res);
    if (d->thickness > thickest * (1 + 1e-9))
        return fem_fail(err, FEM_USAGE, "this %s takes a --thickness up to %g", s->name, thickest);
    if (d->naca && d->naca % 100 == 0)
        return fem_fail(err, FEM_USAGE, "the last two digits of --naca are the thickness: not 00");
    return FEM_OK;
}

static fem_status find_factors(fem_vec3 *factors, const faces *made, fem_vec3 size, fem_error *err)
{
    fem_vec3 now = fem_aabb_size(faces_bounds(made));
    if (size.z > 0 && size.y == 0 && now.y > 0)
        return fem_fail(err, FEM_USAGE, "--size: only a sheet can have a height of 0");
    for (int i = 0; i < 3; i++)
        factors->at[i] = size.z == 0     ? size.x / fem_max(now.x, fem_max(now.y, now.z))
                         : now.at[i] > 0 ? size.at[i] / now.at[i]
                                         : 1;
    return FEM_OK;
}

static fem_status generate(fem_tool *tool, const request *r)
{
    const char *name = fem_tool_operand(tool, 0);
    size_t row;
    dimensions d;
    if (FEM_CHOOSE(&row, name ? name : "", SHAPES, &tool->err) != FEM_OK)
        return fem_fail_within(&tool->err, FEM_USAGE, "%s", name ? name : "no shape");
    const shape *s = &SHAPES[row];
    FEM_TRY(resolve_dimensions(&d, s, &r->asked, &tool->err));
    const rig *skeleton = s->make == make_bunny    ? &BUNNY_RIG
                          : s->make == make_figure ? &FIGURE_RIG
                                                   : NULL;
    if (r->rigged && !skeleton)
        return fem_fail(&tool->err, FEM_USAGE, "only the bunny and the figure can be --rigged");
    faces made = {0};
    s->make(&made, &d);
    fem_vec3 factors = fem_vec(1, 1, 1);
    fem_status status = r->size.x > 0 ? find_factors(&factors, &made, r->size, &tool->err) : FEM_OK;
    if (r->size.x > 0 && status == FEM_OK && !r->rigged)
        faces_stretch(&made, factors);
    if (status == FEM_OK && r->rigged)
        write_gltf(tool->output.file, &made, s->name, skeleton, factors);
    else if (status == FEM_OK)
        write_obj(tool->output.file, &made, s->name, r->quads || s->make == make_sheet);
    free(made.items);
    return status;
}

int main(int argc, char **argv)
{
    request r = {0};
    const fem_option options[] = {
        {"size", "X,Y,Z", "stretch to these bounds; one number sets the longest side", parse_size,
         .target = &r.size},
        {"radius", "R", "of a round shape [0.5; of a pot or vase, 0.12]", fem_option_real,
         .target = &r.asked.radius, .low = SMALLEST, .high = LARGEST},
        {"height", "H", "of a cylinder [2 R], pot [2.5 R] or bowl [0.7 R]", fem_option_real,
         .target = &r.asked.height, .low = SMALLEST, .high = LARGEST},
        {"thickness", "T", "of an arch [R / 5], pot or bowl [R / 10]", fem_option_real,
         .target = &r.asked.thickness, .low = SMALLEST, .high = LARGEST},
        {"naca", "DIGITS", "the airfoil's section [2412]", fem_option_count,
         .target = &r.asked.naca, .low = 1, .high = 9999},
        {"res", "N", "divisions along a side, or all round; not for a creature", fem_option_count,
         .target = &r.asked.res, .low = 1, .high = 1000},
        {"triangles", "N", "about how many the bunny [20000] or figure [3000] has",
         fem_option_count, .target = &r.asked.triangles, .low = 500, .high = 1000000},
        {"quads", NULL, "keep quads whole, as the sheet always does", fem_option_flag,
         .target = &r.quads},
        {"rigged", NULL, "write glTF, with a skeleton and clips", fem_option_flag,
         .target = &r.rigged},
        {0}};
    fem_tool tool = {
        .name = "meshgen",
        .synopsis = "SHAPE",
        .summary =
            "Writes a sample surface as OBJ: box, sphere, cylinder, sheet, "
            "airfoil, arch, pot,\nbowl, bunny or figure; and, open, a tube, vase, ess or roof.",
        .example = "meshgen box --size 1,0.2,0.2 | mesh2tet --res 20 > beam.fem",
        .options = options,
        .writes = FEM_WRITES_TEXT,
        .own_operands = 1,
        .reads_nothing = true};
    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK)
        status = generate(&tool, &r);
    return fem_tool_finish(&tool, status);
}
