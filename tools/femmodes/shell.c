/* The matrices of a shell. */
#include "body/shell.h"
#include "mechanics/plate.h"
#include "structure.h"

/* Turned as it is placed. */
static fem_mesh turned_mesh(const structure *s, fem_pool *pool)
{
    fem_mesh mesh = s->state.topology.mesh;
    fem_vec3 *nodes = FEM_TAKE(pool, fem_vec3, mesh.node_count),
             *inner = mesh.inner ? FEM_TAKE(pool, fem_vec3, mesh.node_count) : NULL;
    for (size_t n = 0; n < mesh.node_count; n++) {
        nodes[n] = fem_mat_apply(s->state.placement.rotation, mesh.nodes[n]);
        if (inner)
            inner[n] = fem_mat_apply(s->state.placement.rotation, mesh.inner[n]);
    }
    mesh.nodes = nodes;
    mesh.inner = inner;
    return mesh;
}

static fem_plates plates_of(const structure *s, const fem_mesh *mesh, fem_pool *pool)
{
    return fem_plates_build(mesh, &s->state.asset.materials,
                            fem_pool_adopt(pool, fem_sets_new(mesh->face_count)), mesh->face_count,
                            NULL, pool);
}

static void assemble_stiffness(structure *s)
{
    fem_pool pool = {0};
    fem_mesh mesh = turned_mesh(s, &pool);
    fem_indices faces = {fem_pool_adopt(&pool, fem_sets_new(mesh.face_count)), mesh.face_count, 0};
    fem_plates_analyse(&s->pattern, &mesh, faces,
                       fem_pool_adopt(&pool, fem_sets_new(mesh.node_count)), mesh.node_count,
                       &s->pool);
    s->stiffness = fem_cholesky_new_matrix(&s->pattern, &s->pool);
    FEM_DISPATCH(fem_plates_assemble)
    (plates_of(s, &mesh, &pool), &(fem_plate_options){0},
     FEM_TAKE(&pool, fem_plate_node, mesh.node_count), &s->stiffness);
    fem_pool_free(&pool);
}

/* The share of a face's mass between two of its corners. */
static double mass_share(mass_kind kind, int size, int a, int b)
{
    if (kind != MASS_CONSISTENT)
        return kind == MASS_REDUCED ? 1.0 / (size * size) : (double)(a == b) / size;
    return size == 3 ? (1 + (a == b)) / 12.0 : (a == b ? 4 : (a + b) % 2 ? 2 : 1) / 36.0;
}

/* The rotary inertia of the wall is always lumped. */
static void assemble_mass(const structure *s, mass_kind kind)
{
    const fem_mesh *mesh = &s->state.topology.mesh;
    for (size_t f = 0; f < mesh->face_count; f++) {
        const uint32_t *face = mesh->faces[f];
        double mass =
            fem_element_material(&s->state.asset.materials, f)->density * fem_face_volume(mesh, f);
        for (int a = 0, size = fem_face_size(face); a < size; a++) {
            fem_mat3 rotary = fem_mat_diagonal(mass / size * pow(mesh->thickness[face[a]], 2) / 12);
            fem_cholesky_add(&s->mass, face[a], face[a], (const double *)&rotary, 3, 3, 3);
            for (int b = 0; b <= a; b++)
                structure_add_block(&s->mass, face[a], face[b],
                                    fem_mat_diagonal(mass * mass_share(kind, size, a, b)));
        }
    }
}

/* A face's area vector changes by (x_before - x_after) x dx / 2 as a corner moves. Only the
 * symmetric part of that is kept, as for a solid. */
static void add_pressures(const structure *s, double *forces, const fem_cholesky *geometric)
{
    const double *pressures = s->state.placement.pressures;
    fem_pool pool = {0};
    fem_mesh mesh = turned_mesh(s, &pool);
    for (size_t f = 0; f < mesh.face_count && pressures; f++) {
        const uint32_t *face = mesh.faces[f];
        int size = fem_face_size(face);
        fem_mat3 slopes[4];
        for (int c = 0; c < size; c++)
            slopes[c] = fem_mat_skew(fem_scale(
                fem_sub(mesh.nodes[face[(c + size - 1) % size]], mesh.nodes[face[(c + 1) % size]]),
                0.5 / size));
        for (int a = 0; a < size; a++) {
            vector_add_at(forces, 6 * (size_t)face[a],
                          fem_scale(fem_face_area(mesh.nodes, face), pressures[face[a]] / size));
            for (int b = 0; b < a; b++)
                structure_add_block(
                    geometric, face[a], face[b],
                    fem_mat_add_scaled(fem_mat_scale(slopes[b], -pressures[face[a]] / 2),
                                       pressures[face[b]] / 2, slopes[a]));
        }
    }
    fem_pool_free(&pool);
}

/* `stress` is times the triangle's share of the thickness [N/m]. */
static void add_triangle(const fem_mesh *mesh, const uint32_t nodes[3], fem_mat3 stress,
                         const fem_cholesky *geometric)
{
    fem_vec3 sides[3];
    for (int c = 0; c < 3; c++)
        sides[c] = fem_sub(mesh->nodes[nodes[(c + 2) % 3]], mesh->nodes[nodes[(c + 1) % 3]]);
    fem_vec3 twice = fem_cross(sides[0], sides[1]);
    for (int a = 0; a < 3 && fem_length(twice) > 0; a++)
        for (int b = 0; b <= a; b++) {
            double product = fem_dot(fem_cross(fem_unit(twice), sides[a]),
                                     fem_mat_apply(stress, fem_cross(fem_unit(twice), sides[b])));
            structure_add_block(geometric, nodes[a], nodes[b],
                                fem_mat_diagonal(product / (2 * fem_length(twice))));
        }
}

/* Of the membrane stress. A quad is the mean of its two divisions into triangles. */
static void add_stress(const structure *s, const double *displacement,
                       const fem_cholesky *geometric)
{
    fem_pool pool = {0};
    fem_mesh mesh = turned_mesh(s, &pool);
    fem_plate_node *nodes = FEM_TAKE(&pool, fem_plate_node, mesh.node_count);
    for (size_t i = 0; i < 3 * mesh.node_count; i++) {
        nodes[i / 3].displacement[i % 3] = displacement[i / 3 * 6 + i % 3];
        nodes[i / 3].rotation[i % 3] = displacement[i / 3 * 6 + 3 + i % 3];
    }
    fem_plate_stress *found = FEM_TAKE(&pool, fem_plate_stress, mesh.face_count);
    FEM_DISPATCH(fem_plates_measure)
    (plates_of(s, &mesh, &pool), &(fem_plate_options){0}, nodes, found);
    for (size_t f = 0; f < mesh.face_count; f++) {
        const uint32_t *face = mesh.faces[f];
        bool is_quad = fem_face_size(face) == 4;
        fem_mat3 stress = fem_mat_scale(fem_mat_add_scaled(found[f].walls[0], 1, found[f].walls[1]),
                                        fem_face_thickness(&mesh, f) / (is_quad ? 4 : 2));
        for (int c = 0; c < (is_quad ? 4 : 1); c++)
            add_triangle(&mesh, (const uint32_t[]){face[c], face[(c + 1) % 4], face[(c + 2) % 4]},
                         stress, geometric);
    }
    fem_pool_free(&pool);
}

const element_kind MODES_SHELL = {6, assemble_stiffness, assemble_mass, add_pressures, add_stress};
