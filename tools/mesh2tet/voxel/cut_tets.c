/* The material in each tet, exactly. Seen from a point o inside the tet, the winding number falls
 * by one behind each triangle of the surface. So the material is the whole tet if o is in it, less
 * the signed shadows of the triangles, and a shadow is the difference of two cones from o. */
#include "body/moments.h"
#include "geometry/triangle_bvh.h"
#include "voxel/cubes.h"

/* No surface that a person has drawn passes through this point of a tet. */
static const fem_barycentric VIEWPOINT = {{0.2718281828, 0.2236067977, 0.2645751311, 0.2399898884}};

/* The shares of a tet below which it is empty, and of a cube by which the raster may differ. */
static const double EMPTY = 1e-6, RASTER_SLACK = 4 * OVERHANG, RASTER_SHARE = 0.005;

/* A cut tet gets this share of the rest of its volume as well, so that a sliver of material leaves
 * no node without mass or stiffness (as in the finite cell method). Beside a thin wall it is less,
 * by the cube of the fill there, as the wall's rigidity is. */
static const double FICTITIOUS = 1e-3, THINNEST = 0.01;

/* A tet counts as on the bulk of the body as the fullest star near it goes between these. */
static const double THIN_FILL = 0.35, BULK_FILL = 0.65;

typedef struct {
    const fem_mesh *mesh;
    const cube_list *cubes;
    const fem_repaired_surface *solid;
    fem_triangle_bvh surface;
    fem_indices found;
    uint32_t cube, first_rival, end_rival; /* the present one, and all that share its cell */
} cutter;

static bool is_own(const cutter *work, fem_vec3 point, uint32_t part)
{
    const cube *all = work->cubes->items;
    if (part != all[work->cube].part)
        return false;
    point = fem_scale(fem_sub(point, work->mesh->grid_origin), 1 / work->mesh->cell_size);
    for (uint32_t c = work->first_rival; c < work->end_rival; c++)
        if (c != work->cube && all[c].part == part &&
            cube_gap(&all[c], point) < cube_gap(&all[work->cube], point))
            return false;
    return true;
}

static fem_vec3 point_at(const fem_mesh *mesh, uint32_t tet, fem_barycentric at)
{
    fem_vec3 origin = mesh->nodes[mesh->tets[tet][0]], point = origin;
    for (int c = 1; c < 4; c++)
        point = fem_add_scaled(point, at.at[c], fem_sub(mesh->nodes[mesh->tets[tet][c]], origin));
    return point;
}

static int winding_at(const cutter *work, fem_vec3 point)
{
    int winding = fem_winding_number_exact(&work->surface, point);
    if (winding == 0 || work->end_rival - work->first_rival == 1)
        return winding;
    uint32_t nearest = fem_closest_point(&work->surface, point, HUGE_VAL).triangle;
    return is_own(work, point, work->solid->triangle_parts[nearest]) ? winding : 0;
}

static void add_cone(fem_measure *sum, double sign, const fem_tet_polygon *base)
{
    for (int c = 2; c < base->count; c++) {
        fem_barycentric corners[4] = {VIEWPOINT, base->corners[0], base->corners[c - 1],
                                      base->corners[c]};
        fem_mat3 edges;
        for (int i = 0; i < 9; i++)
            edges.row[i / 3].at[i % 3] = corners[1 + i / 3].at[1 + i % 3] - VIEWPOINT.at[1 + i % 3];
        fem_measure_add(sum, sign * fem_mat_det(edges), corners, 4);
    }
}

static void subtract_shadow(fem_measure *sum, const fem_tet_polygon *polygon)
{
    for (int face = 0; face < 4; face++) {
        fem_tet_polygon part = *polygon;
        for (int other = 0; other < 4 && part.count >= 3; other++) {
            fem_barycentric plane = {{0}};
            plane.at[other] += VIEWPOINT.at[face];
            plane.at[face] -= VIEWPOINT.at[other];
            fem_tet_polygon_clip(&part, plane);
        }
        add_cone(sum, 1, &part);
        for (int c = 0; c < part.count; c++)
            part.corners[c] = fem_barycentric_mix(
                VIEWPOINT, 1 / (1 - part.corners[c].at[face] / VIEWPOINT.at[face]),
                part.corners[c]);
        add_cone(sum, -1, &part);
    }
}

static void note_extreme(tet_material *material, fem_barycentric at)
{
    for (int i = 0; i < 4; i++)
        if (at.at[i] > material->extremes[i].at[i])
            material->extremes[i] = at;
}

static tet_material clip_tet(cutter *work, uint32_t tet)
{
    const fem_mesh *mesh = work->mesh;
    tet_material found = {0};
    fem_vec3 gradients[4];
    fem_tet_gradients(gradients, mesh->nodes, mesh->tets[tet]);
    fem_bvh_overlaps(&work->surface.tree, fem_mesh_element_aabb(mesh, tet), &work->found);
    for (size_t i = 0; i < work->found.count; i++) {
        uint32_t t = work->found.items[i];
        fem_vec3 corners[3];
        for (int c = 0; c < 3; c++)
            corners[c] = fem_triangle_corner(&work->surface.mesh, t, c);
        fem_tet_polygon polygon;
        if (!fem_tet_clip_triangle(&polygon, corners, gradients, mesh->nodes[mesh->tets[tet][0]],
                                   0))
            continue;
        fem_barycentric inner =
            fem_barycentric_mix(fem_barycentric_mix(polygon.corners[0], 0.5, polygon.corners[1]),
                                0.3, polygon.corners[2]);
        if (!is_own(work, point_at(mesh, tet, inner), work->solid->triangle_parts[t]))
            continue;
        subtract_shadow(&found.measure, &polygon);
        for (int c = 0; c < polygon.count; c++)
            note_extreme(&found, polygon.corners[c]);
    }
    int winding = winding_at(work, point_at(mesh, tet, VIEWPOINT));
    for (int n = 0; n < FEM_TET_NODES; n++)
        found.measure.at[n] += (double)winding / FEM_TET_NODES;
    double fill = fem_measure_total(&found.measure);
    for (int c = 0; c < 4 && fill > EMPTY && fill < 1 - EMPTY; c++) {
        fem_barycentric corner = {{0}};
        corner.at[c] = 1;
        if (winding_at(work, point_at(mesh, tet, fem_barycentric_mix(corner, 1e-5, VIEWPOINT))) > 0)
            found.extremes[c] = corner;
    }
    return found;
}

/* Where surfaces overlap, the material is taken from the cube's subvoxels, with `share` of each. */
static tet_material sample_tet(const cutter *work, uint32_t tet, double share)
{
    enum { STEPS = 2 * SUBDIVISIONS };
    const fem_mesh *mesh = work->mesh;
    const cube *own = &work->cubes->items[work->cube];
    tet_material found = {0};
    fem_vec3 gradients[4];
    fem_tet_gradients(gradients, mesh->nodes, mesh->tets[tet]);
    fem_vec3 origin = fem_sub(mesh->grid_origin, mesh->nodes[mesh->tets[tet][0]]);
    double count = 0, full = 0;
    for (int s = 0; s < STEPS * STEPS * STEPS; s++) {
        const int at[3] = {s % STEPS, s / STEPS % STEPS, s / (STEPS * STEPS)};
        fem_vec3 arm = origin;
        for (int i = 0; i < 3; i++) /* off centre, so that none lies on a face */
            arm.at[i] += mesh->cell_size * (own->cell[i] + (at[i] + 0.49 + 0.013 * i) / STEPS);
        fem_barycentric point;
        bool inside = true;
        for (int c = 0; c < 4 && inside; c++)
            inside = (point.at[c] = (c == 0) + fem_dot(gradients[c], arm)) > 0;
        count += inside;
        if (inside &&
            own->subvoxels.layers[at[2] / 2] >> (at[0] / 2 + at[1] / 2 * SUBDIVISIONS) & 1) {
            fem_measure_add(&found.measure, 1, &point, 1);
            note_extreme(&found, point);
            full++;
        }
    }
    for (int n = 0; n < FEM_TET_NODES && count > 0; n++)
        found.measure.at[n] =
            share * (full == count ? 1.0 / FEM_TET_NODES : found.measure.at[n] / count);
    return found;
}

static double raster_volume(const cube *c)
{
    double volume = 0;
    for (int i = 0; i < 4 * CUBE_TETS; i++)
        volume += c->weights.at[i / 4][i % 4];
    return volume;
}

static void cut_cube(cutter *work, tet_material *materials, uint32_t first, uint32_t end)
{
    const fem_mesh *mesh = work->mesh;
    const cube *own = &work->cubes->items[work->cube];
    double raster = raster_volume(own), volume = 0, subvoxels = 0;
    if (raster > 1 - EMPTY) {
        for (size_t i = FEM_TET_NODES * (size_t)first; i < FEM_TET_NODES * (size_t)end; i++)
            materials[i / FEM_TET_NODES].measure.at[i % FEM_TET_NODES] = 1.0 / FEM_TET_NODES;
        return;
    }
    bool sound = true;
    for (uint32_t t = first; t < end; t++) {
        materials[t] = clip_tet(work, t);
        double fill = fem_measure_total(&materials[t].measure);
        volume += fill * fem_tet_volume(mesh->nodes, mesh->tets[t]) / pow(mesh->cell_size, 3);
        sound &= fill > -RASTER_SLACK && fill < 1 + RASTER_SLACK;
    }
    if (sound && fabs(volume - raster) <= RASTER_SLACK + RASTER_SHARE * raster)
        return;
    for (int z = 0; z < SUBDIVISIONS; z++)
        subvoxels += __builtin_popcountll(own->subvoxels.layers[z]);
    for (uint32_t t = first; t < end; t++)
        materials[t] = sample_tet(work, t, fem_min(raster * CELL_SUBVOXELS / subvoxels, 1));
}

static bool same_cell(const cube *a, const cube *b)
{
    return a->cell[0] == b->cell[0] && a->cell[1] == b->cell[1] && a->cell[2] == b->cell[2];
}

tet_material *find_materials(const fem_mesh *mesh, const uint32_t *tet_cubes,
                             const cube_list *cubes, const fem_repaired_surface *solid)
{
    tet_material *materials = FEM_NEW(tet_material, mesh->tet_count);
    cutter work = {mesh, cubes, solid, .surface = fem_triangle_bvh_build(solid->surfaces)};
    for (uint32_t first = 0, end = 0; first < mesh->tet_count; first = end) {
        work.cube = work.first_rival = work.end_rival = tet_cubes[first];
        const cube *own = &cubes->items[work.cube];
        while (work.first_rival > 0 && same_cell(own, &cubes->items[work.first_rival - 1]))
            work.first_rival--;
        while (work.end_rival < cubes->count && same_cell(own, &cubes->items[work.end_rival]))
            work.end_rival++;
        while (end < mesh->tet_count && tet_cubes[end] == work.cube)
            end++;
        cut_cube(&work, materials, first, end);
    }
    for (size_t t = 0; t < mesh->tet_count; t++)
        if (!(fem_measure_total(&materials[t].measure) > EMPTY))
            materials[t] = (tet_material){0};
    fem_triangle_bvh_free(&work.surface);
    free(work.found.items);
    return materials;
}

void store_materials(fem_mesh *mesh, const tet_material *materials, fem_pool *pool)
{
    double(*stars)[2] = fem_alloc(mesh->node_count, sizeof *stars); /* material, and whole volume */
    for (size_t t = 0; t < mesh->tet_count; t++) {
        double volume = fem_tet_volume(mesh->nodes, mesh->tets[t]);
        for (int c = 0; c < 4; c++) {
            stars[mesh->tets[t][c]][0] += volume * fem_measure_total(&materials[t].measure);
            stars[mesh->tets[t][c]][1] += volume;
        }
    }
    double *walls = FEM_NEW(double, mesh->node_count); /* the fullest star next to each node */
    for (size_t i = 0; i < 16 * mesh->tet_count; i++) {
        const uint32_t *tet = mesh->tets[i / 16];
        walls[tet[i % 4]] =
            fem_max(walls[tet[i % 4]], stars[tet[i / 4 % 4]][0] / stars[tet[i / 4 % 4]][1]);
    }
    uint32_t *rows = FEM_TAKE(pool, uint32_t, mesh->tet_count);
    FEM_LIST(fem_cut_tet) cuts = {0};
    for (size_t t = 0; t < mesh->tet_count; t++) {
        const tet_material *own = &materials[t];
        rows[t] =
            fem_measure_total(&own->measure) > 1 - 3 * OVERHANG ? FEM_NONE : (uint32_t)cuts.count;
        if (rows[t] == FEM_NONE)
            continue;
        double wall = THINNEST, bulk = 0;
        for (int c = 0; c < 4; c++) {
            wall = fem_clamp(stars[mesh->tets[t][c]][0] / stars[mesh->tets[t][c]][1], wall, 1);
            bulk = fem_clamp(walls[mesh->tets[t][c]], bulk, 1);
        }
        double share = FICTITIOUS * pow(wall, 3);
        bulk = fem_clamp((bulk - THIN_FILL) / (BULK_FILL - THIN_FILL), 0, 1);
        fem_cut_tet cut = {.bulk = (float)(bulk * bulk)};
        for (int n = 0; n < FEM_TET_NODES; n++) {
            double moment = fem_clamp(own->measure.at[n], 0, 1.0 / FEM_TET_NODES);
            cut.moments[n] = (float)(moment + share * (1.0 / FEM_TET_NODES - moment));
        }
        for (int i = 0; i < 16; i++)
            cut.extremes[i / 4][i % 4] = (float)own->extremes[i / 4].at[i % 4];
        FEM_PUSH(cuts, cut);
    }
    free(stars);
    free(walls);
    mesh->cut_rows = cuts.count > 0 ? rows : NULL;
    mesh->cut_count = cuts.count;
    mesh->cuts = fem_pool_adopt(pool, cuts.items);
}
