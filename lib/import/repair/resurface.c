#include "import/repair/resurface.h"

#include "geometry/half_edge.h"
#include "geometry/triangle_bvh.h"
#include "import/repair/contour.h"

/* The winding number of the isosurface. Beside a flat sheet it is 0.5, with some error. */
static const double ENCLOSED = 0.53;
/* A ball is all on one side if no triangle is within CLEARANCE radii and the winding number is
 * this far from a half; nearer, it may lie across a hole. */
static const double CLEARANCE = 1.25, WINDING_MARGIN = 0.35;
/* In steps: a wall under THIN is thickened, by over half a step so that it has no gaps. */
static const double THIN = 1.5, THICKENING = 0.6;
static const double CELLS = 16000, MAX_STEPS = 300;
enum { HALVINGS = 6 };

typedef struct {
    fem_triangle_bvh all, thin;
    double thickening; /* [m] */
    bool closed;
    fem_aabb bounds;
} region;

static bool is_near(const fem_triangle_bvh *bvh, fem_vec3 point, double distance)
{
    return fem_closest_point(bvh, point, distance).triangle != FEM_NONE;
}

/* Many open patches can have a winding number above a half outside their AABB. */
static bool is_enclosed(const region *r, fem_vec3 point)
{
    if (r->closed)
        return fem_winding_number_exact(&r->all, point) > 0;
    return fem_aabb_overlap(r->bounds, (fem_aabb){point, point}) &&
           fabs(fem_winding_number(&r->all, point)) > ENCLOSED;
}

static fem_containment classify(const void *context, fem_vec3 centre, double radius)
{
    const region *r = context;
    if (radius == 0)
        return is_near(&r->thin, centre, r->thickening) || is_enclosed(r, centre) ? FEM_ALL_IN
                                                                                  : FEM_ALL_OUT;
    if (is_near(&r->all, centre, CLEARANCE * radius) ||
        is_near(&r->thin, centre, radius + r->thickening))
        return FEM_MIXED;
    if (r->closed)
        return is_enclosed(r, centre) ? FEM_ALL_IN : FEM_ALL_OUT;
    double winding = fabs(fem_winding_number(&r->all, centre));
    if (winding < 0.5 - WINDING_MARGIN)
        return FEM_ALL_OUT;
    for (int i = 0; i < 3; i++)
        if (centre.at[i] - radius < r->bounds.low.at[i] ||
            centre.at[i] + radius > r->bounds.high.at[i])
            return FEM_MIXED;
    return winding > 0.5 + WINDING_MARGIN ? FEM_ALL_IN : FEM_MIXED;
}

static fem_vec3 crossing(const void *context, fem_vec3 in, fem_vec3 out)
{
    const region *r = context;
    bool thickened = is_near(&r->thin, in, r->thickening);
    if (!thickened) {
        fem_hit hit = fem_ray_cast(&r->all, out, fem_unit(fem_sub(in, out)), fem_distance(in, out));
        if (hit.triangle != FEM_NONE)
            return hit.point;
    }
    for (int i = 0; i < HALVINGS; i++) {
        fem_vec3 middle = fem_scale(fem_add(in, out), 0.5);
        *((thickened ? is_near(&r->thin, middle, r->thickening) : is_enclosed(r, middle)) ? &in
                                                                                          : &out) =
            middle;
    }
    fem_vec3 point = fem_scale(fem_add(in, out), 0.5);
    for (int i = 0; i < 3 && !thickened; i++)
        point.at[i] = fem_clamp(point.at[i], r->bounds.low.at[i], r->bounds.high.at[i]);
    return point;
}

/* The triangles with nothing enclosed a little way off on either side. */
static fem_builder thin_triangles(const region *r, double step)
{
    const fem_triangles *mesh = &r->all.mesh;
    fem_builder thin = {0};
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        fem_vec3 centre = fem_triangle_centre(mesh, t);
        fem_vec3 off = fem_scale(fem_unit(fem_triangle_area(mesh, t)), THIN * step);
        if (fem_dot(off, off) > 0 && !is_enclosed(r, fem_sub(centre, off)) &&
            !is_enclosed(r, fem_add(centre, off)))
            fem_builder_add(&thin, mesh->triangles[t][0], mesh->triangles[t][1],
                            mesh->triangles[t][2]);
    }
    return thin;
}

static fem_aabb used_bounds(const fem_triangles *mesh)
{
    fem_aabb bounds = fem_aabb_empty();
    for (size_t t = 0; t < mesh->triangle_count; t++)
        bounds = fem_aabb_union(bounds, fem_triangle_aabb(mesh, t));
    return bounds;
}

double fem_resurface_step(const fem_triangles *mesh)
{
    fem_vec3 size = fem_aabb_size(used_bounds(mesh));
    /* The grid is dense, so its volume is bounded too. */
    double least =
        fem_max(cbrt(size.x * size.y * size.z) / MAX_STEPS, fem_length(size) / (4 * MAX_STEPS));
    return fem_max(sqrt(fem_triangles_area(mesh) / CELLS), least);
}

static fem_triangles resurface(const fem_triangles *mesh, double step, bool closed)
{
    region r = {.all = fem_triangle_bvh_build(*mesh),
                .thickening = THICKENING * step,
                .closed = closed,
                .bounds = used_bounds(mesh)};
    fem_builder thin = closed ? thin_triangles(&r, step) : (fem_builder){0};
    fem_triangles thin_mesh = fem_builder_mesh(&thin);
    thin_mesh.positions = mesh->positions;
    r.thin = fem_triangle_bvh_build(thin_mesh);
    fem_triangles made =
        fem_contour(&(fem_implicit_surface){classify, crossing, &r}, r.bounds, step);
    fem_triangle_bvh_free(&r.thin);
    fem_triangle_bvh_free(&r.all);
    fem_builder_free(&thin);
    return made;
}

fem_triangles fem_resurface(const fem_triangles *surfaces, double step)
{
    return resurface(surfaces, step, true);
}

fem_triangles fem_resurface_soup(const fem_triangles *soup, double step)
{
    return resurface(soup, step, false);
}
