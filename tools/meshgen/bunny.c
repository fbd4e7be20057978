#include "base/map.h"
#include "bunny_sdf.h"
#include "geometry/half_edge.h"
#include "import/repair/contour.h"
#include "import/repair/remesh.h"
#include "shape.h"

static const double LENGTH = 0.3;                          /* [m] */
static const double AREA = 1700;                           /* [cm^2], roughly */
static const double COARSEST_STEP = 0.3, OVERSAMPLING = 3; /* the ears need the first [cm] */
static const double SNAP = 0.15; /* of an edge: a border this near a vertex goes through it */

static fem_containment classify(const void *context, fem_vec3 centre, double radius)
{
    (void)context;
    double distance = bunny_distance(centre);
    return fabs(distance) < 1.5 * radius ? FEM_MIXED : distance < 0 ? FEM_ALL_IN : FEM_ALL_OUT;
}

static fem_vec3 crossing(const void *context, fem_vec3 in, fem_vec3 out)
{
    (void)context;
    double depth = -bunny_distance(in), height = bunny_distance(out);
    /* Kept off the ends, where several edges would put their vertices at one place. */
    return fem_add_scaled(in, fem_clamp(depth / (depth + height), 0.02, 0.98), fem_sub(out, in));
}

static fem_vec3 slope_at(fem_vec3 point, double reach)
{
    fem_vec3 slope;
    for (int axis = 0; axis < 3; axis++) {
        fem_vec3 step = {0};
        step.at[axis] = reach;
        slope.at[axis] =
            (bunny_distance(fem_add(point, step)) - bunny_distance(fem_sub(point, step))) /
            (2 * reach);
    }
    return slope;
}

static void project_to_surface(fem_triangles *mesh)
{
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        fem_vec3 *p = &mesh->positions[v], slope = slope_at(*p, 0.01);
        *p = fem_add_scaled(*p, -bunny_distance(*p) / fem_max(fem_dot(slope, slope), 0.5), slope);
        p->y = p->y < 0.01 ? 0 : p->y;
    }
}

/* Where along an edge the border of a region lies. */
static double border_along(distance_field *region, fem_vec3 a, fem_vec3 b)
{
    double low = 0, high = 1;
    bool starts_inside = region(a) < 0;
    for (int i = 0; i < 12; i++) {
        double middle = (low + high) / 2;
        *((region(fem_add_scaled(a, middle, fem_sub(b, a))) < 0) == starts_inside ? &low : &high) =
            middle;
    }
    return (low + high) / 2;
}

typedef struct {
    fem_builder out;
    fem_indices markings; /* of the triangles of `out` */
    fem_map cuts;         /* by edge */
    distance_field *region;
    int *signs; /* at the vertices: -1 inside the region, and 0 on its border */
} region_cutter;

static uint32_t cut_edge(region_cutter *p, uint32_t a, uint32_t b)
{
    uint32_t *vertex = fem_map_at(&p->cuts, fem_edge_key(a, b));
    if (*vertex == FEM_NONE) {
        fem_vec3 from = p->out.positions.items[a], to = p->out.positions.items[b];
        *vertex = (uint32_t)p->out.positions.count;
        FEM_PUSH(p->out.positions,
                 fem_add_scaled(from, border_along(p->region, from, to), fem_sub(to, from)));
    }
    return *vertex;
}

/* Adds what lies on one side of the border. */
static void add_side(region_cutter *p, const uint32_t triangle[3], int side, uint32_t colour)
{
    uint32_t ring[4], count = 0;
    bool reached =
        side > 0 && !p->signs[triangle[0]] && !p->signs[triangle[1]] && !p->signs[triangle[2]];
    for (int c = 0; c < 3; c++) {
        uint32_t a = triangle[c], b = triangle[(c + 1) % 3];
        reached |= p->signs[a] == side;
        if (p->signs[a] != -side)
            ring[count++] = a;
        if (p->signs[a] * p->signs[b] < 0)
            ring[count++] = cut_edge(p, a, b);
    }
    for (uint32_t i = 1; reached && i + 1 < count; i++) {
        fem_builder_add(&p->out, ring[0], ring[i], ring[i + 1]);
        FEM_PUSH(p->markings, colour);
    }
}

/* Cuts the triangles along the border of a marking, so that its edge is clean. */
static void cut_marking(fem_triangles *mesh, fem_indices *markings, uint32_t colour)
{
    region_cutter p = {.region = BUNNY_MARKINGS[colour].region,
                       .signs = FEM_NEW(int, mesh->vertex_count)};
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        p.signs[v] = p.region(mesh->positions[v]) < 0 ? -1 : 1;
        FEM_PUSH(p.out.positions, mesh->positions[v]);
    }
    for (uint32_t side = 0; side < 3 * mesh->triangle_count; side++) {
        uint32_t a = fem_half_edge_start(mesh, side), b = fem_half_edge_end(mesh, side);
        if (p.signs[a] * p.signs[b] < 0 &&
            border_along(p.region, mesh->positions[a], mesh->positions[b]) < SNAP)
            p.signs[a] = 0;
    }
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        add_side(&p, mesh->triangles[t], -1, colour);
        add_side(&p, mesh->triangles[t], 1, markings->count ? markings->items[t] : 0);
    }
    fem_triangles_free(mesh);
    *mesh = fem_builder_mesh(&p.out);
    free(markings->items);
    *markings = p.markings;
    fem_map_free(&p.cuts);
    free(p.signs);
}

/* The texture is wrapped round the y axis, with its seam down the back. */
static face_corner *make_corners(const fem_triangles *mesh)
{
    fem_aabb box = fem_aabb_of(mesh->positions, mesh->vertex_count);
    fem_vec3 origin = fem_vec(fem_aabb_centre(box).x, box.low.y, 0), size = fem_aabb_size(box);
    face_corner *corners = FEM_NEW(face_corner, mesh->vertex_count);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        fem_vec3 p = fem_sub(mesh->positions[v], origin);
        corners[v] = (face_corner){fem_scale(p, LENGTH / size.x),
                                   fem_unit(slope_at(mesh->positions[v], 0.05)),
                                   0.5 - atan2(p.z, p.x) / (2 * FEM_PI), p.y / size.y};
    }
    return corners;
}

static void add_faces(faces *out, const fem_triangles *mesh, const fem_indices *markings)
{
    face_corner *corners = make_corners(mesh);

    for (uint32_t colour = 0; colour < MARKING_COUNT; colour++)
        for (size_t t = 0; t < markings->count; t++) {
            if (markings->items[t] != colour)
                continue;
            fem_vec3 facing = fem_unit(fem_triangle_area(mesh, t));
            face f = {.count = 3, .material = BUNNY_MARKINGS[colour].material};
            for (int c = 0; c < 3; c++) {
                f.corners[c] = corners[mesh->triangles[t][c]];
                f.corners[c].u -= round(f.corners[c].u - f.corners[0].u);
                if (fem_dot(f.corners[c].normal, facing) <
                    0.2) /* in a crease finer than the mesh */
                    f.corners[c].normal = facing;
            }
            FEM_PUSH(*out, f);
        }
    free(corners);
}

void make_bunny(faces *out, const dimensions *d)
{
    double count = (double)d->triangles, edge = sqrt(AREA / (0.433 * count));
    double step = fem_min(COARSEST_STEP, sqrt(3 * AREA / (OVERSAMPLING * count)));
    fem_triangles mesh =
        fem_contour(&(fem_implicit_surface){classify, crossing, NULL}, BUNNY_BOUNDS, step);
    /* Cutting along the markings adds the rest. */
    size_t budget = (size_t)(count - 7 * sqrt(count));
    fem_simplify(&mesh, (fem_simplify_options){.tolerance = edge * edge / 20,
                                               .longest = 2.2 * edge,
                                               .budget = budget,
                                               .max_tolerance = HUGE_VAL,
                                               .avoid_slivers = true});
    project_to_surface(&mesh);
    fem_indices markings = {0};
    for (uint32_t colour = 1; colour < MARKING_COUNT; colour++)
        cut_marking(&mesh, &markings, colour);
    add_faces(out, &mesh, &markings);
    free(markings.items);
    fem_triangles_free(&mesh);
}
