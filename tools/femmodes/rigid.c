/* The rigid motions of each piece that its supports do not resist. */
#include "body/quadratic.h"
#include "dense.h"
#include "structure.h"

/* A motion is free if the mean square by which it moves the supports is under this share. */
static const double UNRESISTED = 1e-10;

typedef struct {
    fem_aabb bounds;
    double resistance[36], count;
} piece_sums;

/* From the centre, in world axes, over the piece's size. */
static fem_vec3 arm_of(const structure *s, const piece_sums *piece, fem_vec3 rest)
{
    return fem_scale(
        fem_mat_apply(s->state.placement.rotation, fem_sub(rest, fem_aabb_centre(piece->bounds))),
        1 / fem_aabb_diagonal(piece->bounds));
}

static void add_hold(piece_sums *piece, uint32_t axes, fem_vec3 arm, bool has_rotations)
{
    for (int i = 0; i < (has_rotations ? 6 : 3); i++) {
        if (!(axes >> FEM_MIN(i, 3) & 1))
            continue;
        double row[6] = {0};
        row[i] = 1;
        if (i < 3)
            vector_add_at(row, 3, fem_cross(arm, fem_mat_identity().row[i]));
        for (int e = 0; e < 36; e++)
            piece->resistance[e] += row[e / 6] * row[e % 6];
        piece->count++;
    }
}

static void add_motion(structure *s, const piece_sums *piece, size_t number, const double twist[6])
{
    const fem_topology *topology = &s->state.topology;
    size_t width = s->kind->width, count = s->rigid.count;
    double *motion = FEM_TAKE(&s->pool, double, s->length),
           *momentum = FEM_TAKE(&s->pool, double, s->length);
    fem_vec3 spin = vector_at(twist, 3);
    for (size_t n = 0; n < topology->mesh.node_count; n++) {
        if (topology->node_pieces[n] != number)
            continue;
        fem_vec3 arm = arm_of(s, piece, topology->mesh.nodes[n]);
        vector_add_at(motion, width * n, fem_add(vector_at(twist, 0), fem_cross(spin, arm)));
        if (width == 6)
            vector_add_at(motion, 6 * n + 3, fem_scale(spin, 1 / fem_aabb_diagonal(piece->bounds)));
    }
    for (size_t i = 0; i < s->length; i++)
        motion[i] = s->fixed[i] ? 0 : motion[i];
    for (size_t r = count > 5 ? count - 5 : 0; r < count; r++) /* those of this piece */
        vector_add(motion, -vector_dot(s->rigid_momenta.items[r], motion, s->length),
                   s->rigid.items[r], s->length);
    structure_apply(s, momentum, &s->mass, motion);
    double size = sqrt(vector_dot(motion, momentum, s->length));
    if (!(size > 0))
        return;
    for (size_t i = 0; i < s->length; i++) {
        motion[i] /= size;
        momentum[i] /= size;
    }
    s->rigid.items[s->rigid.count++] = motion;
    s->rigid_momenta.items[s->rigid_momenta.count++] = momentum;
}

void structure_find_rigid_motions(structure *s)
{
    const fem_topology *topology = &s->state.topology;
    const fem_mesh *mesh = &topology->mesh;
    size_t count = topology->piece_count;
    s->rigid = (vector_set){FEM_TAKE(&s->pool, double *, 6 * count), 0, s->length};
    s->rigid_momenta = (vector_set){FEM_TAKE(&s->pool, double *, 6 * count), 0, s->length};
    if (fem_has_model(&s->state.asset.materials, "influence")) /* its tethers hold it */
        return;
    piece_sums *pieces = FEM_TAKE(&s->pool, piece_sums, count);
    for (size_t p = 0; p < count; p++)
        pieces[p].bounds = fem_aabb_empty();
    for (size_t n = 0; n < mesh->node_count; n++) {
        piece_sums *piece = &pieces[topology->node_pieces[n]];
        piece->bounds = fem_aabb_include(piece->bounds, mesh->nodes[n]);
    }
    for (size_t n = 0; n < mesh->node_count; n++) {
        piece_sums *piece = &pieces[topology->node_pieces[n]];
        add_hold(piece, s->held.holds[n].axes, arm_of(s, piece, mesh->nodes[n]),
                 s->kind->width == 6);
    }
    for (size_t i = 0; i < s->held.spring_count; i++) {
        const fem_tie_spring *spring = &s->held.springs[i];
        piece_sums *piece = &pieces[topology->node_pieces[mesh->tets[spring->tet][0]]];
        add_hold(piece, spring->hold.axes,
                 arm_of(s, piece, fem_tet_rest_point(mesh, spring->tet, spring->at)), false);
    }
    for (size_t p = 0; p < count; p++) {
        double values[6], twists[36];
        dense_eigen(values, twists, pieces[p].resistance, 6);
        for (size_t i = 0; i < 6; i++)
            if (values[i] <= UNRESISTED * pieces[p].count)
                add_motion(s, &pieces[p], p, twists + 6 * i);
    }
}
