#include "faces.h"

#include "base/map.h"
#include "base/sets.h"
#include "body/shell.h"
#include "geometry/half_edge.h"
#include "import/repair/patches.h"

/* A quad is one flat element only while its corners' normals stay within about 18 degrees of its
 * own, and each corner spans this share of its area. */
static const double MIN_ALIGNMENT = 0.95, MIN_CORNER = 0.02;
static const double FLAT = 1e-6; /* a triangle's height over its longest side */

static void drop_flat(fem_triangles *mesh, fem_text *notes)
{
    size_t kept = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        double longest = 0;
        for (int i = 0; i < 3; i++)
            longest = fem_max(longest, fem_distance(fem_triangle_corner(mesh, t, i),
                                                    fem_triangle_corner(mesh, t, (i + 1) % 3)));
        if (2 * fem_length(fem_triangle_area(mesh, t)) > FLAT * longest * longest)
            memmove(mesh->triangles[kept++], mesh->triangles[t], sizeof *mesh->triangles);
    }
    size_t dropped = mesh->triangle_count - kept;
    if (dropped > 0)
        fem_text_add(notes, "dropped %zu triangle%s with no area\n", dropped, fem_plural(dropped));
    mesh->triangle_count = kept;
}

static void orient_outward(fem_triangles *mesh)
{
    size_t count = mesh->triangle_count;
    uint32_t *rings = fem_triangles_edge_rings(mesh), *parts = fem_sets_new(count);
    for (uint32_t side = 0; side < 3 * count; side++)
        fem_sets_join(parts, side / 3, rings[side] / 3);
    double *volumes = FEM_NEW(double, count); /* infinite for an open part */
    for (uint32_t t = 0; t < count; t++) {
        uint32_t part = fem_sets_find(parts, t);
        fem_vec3 arm = fem_sub(fem_triangle_corner(mesh, t, 0), fem_triangle_corner(mesh, part, 0));
        volumes[part] += fem_dot(arm, fem_triangle_area(mesh, t));
        for (uint32_t side = 3 * t; side < 3 * t + 3; side++)
            if (rings[side] == side)
                volumes[part] = HUGE_VAL;
    }
    for (uint32_t t = 0; t < count; t++)
        if (volumes[fem_sets_find(parts, t)] < 0)
            fem_triangle_flip(mesh->triangles[t]);
    free(volumes);
    free(parts);
    free(rings);
}

/* Gives the model's triangles the winding of `repaired`. `welded` has the model's own. */
static void flip_model(fem_model *model, const fem_triangles *welded, const fem_triangles *repaired)
{
    fem_map thirds = {0};
    for (uint32_t side = 0; side < 3 * repaired->triangle_count; side++)
        *fem_map_at(&thirds, fem_pair_key(fem_half_edge_start(repaired, side),
                                          fem_half_edge_end(repaired, side))) =
            fem_half_edge_end(repaired, fem_half_edge_next(side));
    bool *turned = FEM_NEW(bool, welded->triangle_count);
    for (uint32_t side = 0; side < 3 * welded->triangle_count; side++)
        turned[side / 3] |= fem_map_get(&thirds, fem_pair_key(fem_half_edge_end(welded, side),
                                                              fem_half_edge_start(welded, side))) ==
                            fem_half_edge_end(welded, fem_half_edge_next(side));
    fem_model_flip(model, turned);
    free(turned);
    fem_map_free(&thirds);
}

static bool is_good_quad(const fem_vec3 *positions, const uint32_t quad[4])
{
    fem_vec3 area = fem_face_area(positions, quad), normal = fem_unit(area);
    for (int i = 0; i < 4; i++) {
        const uint32_t corner[4] = {quad[i], quad[(i + 1) % 4], quad[(i + 2) % 4], FEM_NONE};
        fem_vec3 own = fem_face_area(positions, corner);
        if (fem_dot(own, normal) <=
            fem_max(MIN_ALIGNMENT * fem_length(own), MIN_CORNER * fem_length(area)))
            return false;
    }
    return true;
}

/* Whether triangle t and the next are the halves of a good quad of the model. */
static bool find_quad(uint32_t quad[4], const fem_triangles *mesh, size_t t,
                      const fem_map *diagonals)
{
    for (int i = 0; i < 9 && t + 1 < mesh->triangle_count; i++) {
        const uint32_t *one = mesh->triangles[t], *two = mesh->triangles[t + 1];
        uint32_t a = one[i / 3], c = one[(i / 3 + 2) % 3];
        if (two[i % 3] != a || two[(i + 1) % 3] != c ||
            fem_map_get(diagonals, fem_edge_key(a, c)) == FEM_NONE)
            continue;
        memcpy(quad, (uint32_t[4]){a, one[(i / 3 + 1) % 3], c, two[(i + 2) % 3]}, 4 * sizeof *quad);
        return is_good_quad(mesh->positions, quad);
    }
    return false;
}

static void gather_faces(fem_mesh *mesh, const fem_triangles *repaired, const fem_map *diagonals,
                         fem_pool *pool)
{
    mesh->nodes = FEM_TAKE(pool, fem_vec3, repaired->vertex_count);
    mesh->faces = fem_pool_alloc(pool, repaired->triangle_count, sizeof *mesh->faces);
    uint32_t *numbers = FEM_NEW(uint32_t, repaired->vertex_count); /* 1 + each one's node */
    for (size_t t = 0; t < repaired->triangle_count; t++) {
        uint32_t *face = mesh->faces[mesh->face_count++];
        if (find_quad(face, repaired, t, diagonals)) {
            t++;
        } else {
            memcpy(face, repaired->triangles[t], sizeof *repaired->triangles);
            face[3] = FEM_NONE;
        }
        for (int i = 0; i < fem_face_size(face); i++) {
            if (!numbers[face[i]]) {
                mesh->nodes[mesh->node_count++] = repaired->positions[face[i]];
                numbers[face[i]] = (uint32_t)mesh->node_count;
            }
            face[i] = numbers[face[i]] - 1;
        }
    }
    free(numbers);
}

fem_status faces_of_model(fem_mesh *mesh, fem_model *model, bool keep_quads, fem_error *err)
{
    const fem_surface *surface = &model->surface;
    fem_triangles welded = fem_patches_weld(&FEM_TRIANGLES_OF(*surface));
    fem_map diagonals = {0};
    for (size_t t = 0; keep_quads && surface->starts_quad && t < surface->triangle_count; t++)
        if (surface->starts_quad[t])
            *fem_map_at(&diagonals, fem_edge_key(welded.triangles[t][0], welded.triangles[t][2])) =
                1;
    fem_triangles repaired = fem_triangles_copy(&welded);
    drop_flat(&repaired, &model->notes);
    if (repaired.triangle_count > 0) {
        fem_patches_orient(&repaired, &model->notes);
        orient_outward(&repaired);
        flip_model(model, &welded, &repaired);
        gather_faces(mesh, &repaired, &diagonals, &model->pool);
    }
    fem_triangles_free(&repaired);
    fem_triangles_free(&welded);
    fem_map_free(&diagonals);
    if (mesh->face_count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "the model has no triangle with any area");
    return FEM_OK;
}

static uint32_t add_between(fem_mesh *mesh, uint32_t a, uint32_t b)
{
    mesh->nodes[mesh->node_count] = fem_scale(fem_add(mesh->nodes[a], mesh->nodes[b]), 0.5);
    return (uint32_t)mesh->node_count++;
}

void faces_refine(fem_mesh *mesh, fem_pool *pool)
{
    fem_mesh fine = {.node_count = mesh->node_count, .face_count = 4 * mesh->face_count};
    fine.nodes = FEM_TAKE(pool, fem_vec3, mesh->node_count + 5 * mesh->face_count);
    fine.faces = fem_pool_alloc(pool, fine.face_count, sizeof *fine.faces);
    memcpy(fine.nodes, mesh->nodes, mesh->node_count * sizeof *mesh->nodes);
    fem_map middles = {0};
    for (size_t f = 0; f < mesh->face_count; f++) {
        const uint32_t *face = mesh->faces[f];
        uint32_t between[4] = {0, 0, 0, FEM_NONE}, (*parts)[4] = fine.faces + 4 * f;
        int size = fem_face_size(face);
        for (int i = 0; i < size; i++) {
            uint32_t *middle = fem_map_at(&middles, fem_edge_key(face[i], face[(i + 1) % size]));
            if (*middle == FEM_NONE)
                *middle = add_between(&fine, face[i], face[(i + 1) % size]);
            between[i] = *middle;
        }
        uint32_t centre = size == 4 ? add_between(&fine, between[0], between[2]) : FEM_NONE;
        memcpy(parts[3], between, sizeof between);
        for (int i = 0; i < size; i++) {
            uint32_t before = between[(i + size - 1) % size];
            const uint32_t part[4] = {face[i], between[i], size == 4 ? centre : before,
                                      size == 4 ? before : FEM_NONE};
            memcpy(parts[i], part, sizeof part);
        }
    }
    fem_map_free(&middles);
    *mesh = fine;
}
