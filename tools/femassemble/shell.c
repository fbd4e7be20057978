#include "frequency.h"

#include "base/random.h"
#include "body/shell.h"
#include "mechanics/plate.h"

enum { ROUNDS = 16 };

typedef struct {
    fem_indices faces;
    uint32_t *numbers; /* of the mesh's nodes within it */
    size_t node_count;
    double *masses;
    fem_vec3 *arms; /* from its centre of mass */
    double mass;
    fem_mat3 moment;
    fem_pool pool;
} piece;

static piece heaviest_piece(const fem_materials *materials, const fem_mesh *mesh)
{
    piece found = {0};
    size_t piece_count = 0, heaviest = 0;
    uint32_t *labels = fem_pool_adopt(&found.pool, fem_mesh_pieces(mesh, &piece_count));
    double *totals = FEM_TAKE(&found.pool, double, piece_count);
    found.masses = fem_pool_adopt(&found.pool, fem_node_masses(materials, mesh));
    for (size_t n = 0; n < mesh->node_count; n++) {
        totals[labels[n]] += found.masses[n];
        heaviest = totals[labels[n]] > totals[heaviest] ? labels[n] : heaviest;
    }
    found.mass = totals[heaviest];
    found.numbers = FEM_TAKE(&found.pool, uint32_t, mesh->node_count);
    found.arms = FEM_TAKE(&found.pool, fem_vec3, mesh->node_count);
    found.faces.items = FEM_TAKE(&found.pool, uint32_t, mesh->face_count);
    fem_vec3 centre = {0};
    for (size_t n = 0; n < mesh->node_count; n++)
        if (labels[n] == heaviest) {
            centre = fem_add_scaled(centre, found.masses[n] / found.mass, mesh->nodes[n]);
            found.masses[found.node_count] = found.masses[n];
            found.arms[found.node_count] = mesh->nodes[n];
            found.numbers[n] = (uint32_t)found.node_count++;
        }
    for (size_t n = 0; n < found.node_count; n++) {
        found.arms[n] = fem_sub(found.arms[n], centre);
        fem_mat3 skew = fem_mat_skew(found.arms[n]);
        found.moment = fem_mat_add_scaled(found.moment, -found.masses[n], fem_mat_mul(skew, skew));
    }
    for (uint32_t f = 0; f < mesh->face_count; f++)
        if (labels[mesh->faces[f][0]] == heaviest)
            found.faces.items[found.faces.count++] = f;
    return found;
}

/* Projects out the rigid modes, scales to a mass-weighted RMS of 1, and returns the old RMS. */
static double normalise(fem_vec3 *shape, const piece *part)
{
    fem_vec3 shift = {0}, turn = {0};
    for (size_t n = 0; n < part->node_count; n++) {
        shift = fem_add_scaled(shift, part->masses[n] / part->mass, shape[n]);
        turn = fem_add_scaled(turn, part->masses[n], fem_cross(part->arms[n], shape[n]));
    }
    turn = fem_mat_apply(fem_mat_inverse(part->moment), turn);
    double square = 0;
    for (size_t n = 0; n < part->node_count; n++) {
        shape[n] = fem_sub(shape[n], fem_add(shift, fem_cross(turn, part->arms[n])));
        square += part->masses[n] / part->mass * fem_dot(shape[n], shape[n]);
    }
    for (size_t n = 0; n < part->node_count; n++)
        shape[n] = fem_scale(shape[n], 1 / sqrt(square));
    return sqrt(square);
}

/* The shift s that makes K + s M definite: a little below w^2 of a plate of this size [1/s^2]. */
static double choose_shift(const fem_materials *materials, const fem_mesh *mesh, const piece *part)
{
    double sum = 0, square = fem_mat_trace(part->moment) / part->mass;
    for (size_t i = 0; i < part->faces.count; i++) {
        uint32_t f = part->faces.items[i];
        sum += fem_face_volume(mesh, f) * fem_element_material(materials, f)->young *
               pow(fem_face_thickness(mesh, f), 2);
    }
    return 0.1 * sum / (part->mass * square * square);
}

double shell_frequency(const fem_materials *materials, const fem_mesh *mesh)
{
    piece part = heaviest_piece(materials, mesh);
    size_t count = part.node_count;
    fem_cholesky matrix;
    fem_plates_analyse(&matrix, mesh, part.faces, part.numbers, count, &part.pool);
    matrix = fem_cholesky_new(&matrix, &part.pool);
    FEM_DISPATCH(fem_plates_assemble)
    (fem_plates_build(mesh, materials, part.faces.items, part.faces.count, part.numbers,
                      &part.pool),
     &(fem_plate_options){0}, FEM_TAKE(&part.pool, fem_plate_node, count), &matrix);
    double shift = choose_shift(materials, mesh, &part), growth = 0;
    fem_vec3 *shape = FEM_TAKE(&part.pool, fem_vec3, count);
    fem_random random = {1};
    for (size_t i = 0; i < 3 * count; i++) {
        fem_cholesky_add(&matrix, i / 3, i / 3, &(double){shift * part.masses[i / 3]}, 1, i % 3, 1);
        shape[i / 3].at[i % 3] = fem_random_between(&random, -1, 1);
    }
    FEM_DISPATCH(fem_cholesky_factor)(&matrix, NULL);
    float(*vector)[2][3] = fem_pool_alloc(&part.pool, count, sizeof *vector);
    normalise(shape, &part);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t n = 0; n < count; n++) {
            fem_to_floats(vector[n][0], fem_scale(shape[n], shift * part.masses[n]));
            fem_to_floats(vector[n][1], fem_vec(0, 0, 0));
        }
        FEM_DISPATCH(fem_cholesky_solve)(&matrix, (float *)vector, NULL);
        for (size_t n = 0; n < count; n++)
            shape[n] = fem_from_floats(vector[n][0]);
        growth = normalise(shape, &part);
    }
    fem_pool_free(&part.pool);
    return sqrt(shift * fem_max(1e-4, 1 / growth - 1));
}
