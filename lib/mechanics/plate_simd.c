/* The forces, stiffness and stresses of a shell's faces. */
#include "mechanics/plate_yield.h"

FEM_INLINE fem_double4 *bending_dof(fem_plate_strain *strain, int dof)
{
    return dof == 8  ? &strain->hourglass.z
           : dof % 2 ? &strain->rotations[dof / 2].y
                     : &strain->rotations[dof / 2].x;
}

FEM_INLINE void apply_stiffness(fem_plate_strain *stress, const fem_plate_batch *batch,
                                fem_plate_strain *strain, int size)
{
    const int bending_count = 3 * size - 3;
    fem_plane_stress(stress->membrane, strain->membrane, batch->volume * batch->young,
                     batch->poisson);
    if (size == 4) {
        const fem_double4 *k = batch->hourglass;
        stress->hourglass.x = k[0] * strain->hourglass.x + k[2] * strain->hourglass.y;
        stress->hourglass.y = k[2] * strain->hourglass.x + k[1] * strain->hourglass.y;
    }
    FEM_UNROLL
    for (int i = 0; i < bending_count; i++) {
        fem_double4 sum = {0};
        FEM_UNROLL
        for (int j = 0; j < bending_count; j++)
            sum = fem_double4_mad(batch->bending[i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i],
                                  *bending_dof(strain, j), sum);
        *bending_dof(stress, i) = sum;
    }
    FEM_UNROLL
    for (int i = 0; i < size; i++)
        stress->rotations[i].z = batch->drilling * strain->rotations[i].z;
}

FEM_INLINE fem_double4 work_of(const fem_plate_strain *stress, const fem_plate_strain *strain,
                               int size)
{
    fem_double4 work =
        size == 4 ? fem_vec3x4_dot(stress->hourglass, strain->hourglass) : fem_double4_all(0);
    FEM_UNROLL
    for (int c = 0; c < 3; c++)
        work = fem_double4_mad(stress->membrane[c], strain->membrane[c], work);
    FEM_UNROLL
    for (int i = 0; i < size; i++)
        work += fem_vec3x4_dot(stress->rotations[i], strain->rotations[i]);
    return work;
}

FEM_INLINE fem_section section_of(const fem_plate_batch *batch, fem_plate_strain *strain, int size)
{
    fem_section section = {{{strain->membrane[0], strain->membrane[1], strain->membrane[2]}}};
    FEM_UNROLL
    for (int c = 0; c < 3; c++) {
        FEM_UNROLL
        for (int i = 0; i < 3 * size - 3; i++)
            section.at[1][c] =
                fem_double4_mad(batch->flexure[c][i], *bending_dof(strain, i), section.at[1][c]);
    }
    return section;
}

/* The kinematics and stresses of a batch at the nodes' current positions. */
typedef struct {
    fem_plate_motion motion;
    fem_plate_pose pose;
    fem_plate_strain strain, stress;
    fem_section plastic; /* the plastic strains */
    fem_double4 work;    /* twice the energy */
} batch_state;

/* Subtracts the stress of the plastic strains. Those flow further only if `flowing` is given. */
FEM_INLINE void apply_plasticity(batch_state *now, const fem_plate_batch *batch,
                                 const fem_plate_options *options, bool *flowing, int size)
{
    fem_section total = section_of(batch, &now->strain, size), elastic;
    const fem_plastic *states[FEM_PLATE_LANES];
    FEM_UNROLL
    for (int lane = 0; lane < FEM_PLATE_LANES; lane++)
        states[lane] = &options->plastics[batch->faces[lane]];
    FEM_UNROLL
    for (int e = 0; e < 6; e++) {
        now->plastic.at[e / 3][e % 3] = (fem_double4){states[0]->offset[e], states[1]->offset[e],
                                                      states[2]->offset[e], states[3]->offset[e]};
        elastic.at[e / 3][e % 3] = total.at[e / 3][e % 3] - now->plastic.at[e / 3][e % 3];
    }
    fem_double4 accumulated = {states[0]->strain, states[1]->strain, states[2]->strain,
                               states[3]->strain};
    if (flowing && fem_section_flow(&now->plastic, &elastic, accumulated, batch, options))
        *flowing = true;
    fem_section plastic_stress = fem_section_stress(batch, &now->plastic);
    FEM_UNROLL
    for (int c = 0; c < 3; c++) {
        fem_double4 force = batch->volume * plastic_stress.at[0][c],
                    moment = batch->volume * plastic_stress.at[1][c];
        now->work += force * (now->plastic.at[0][c] - 2 * total.at[0][c]) +
                     moment * (now->plastic.at[1][c] - 2 * total.at[1][c]);
        now->stress.membrane[c] -= force;
        FEM_UNROLL
        for (int i = 0; i < 3 * size - 3; i++)
            *bending_dof(&now->stress, i) -= moment * batch->flexure[c][i];
    }
    now->work = fem_double4_max(now->work, 0);
}

/* A face with no area has no frame. So below an area ratio of CRUSHED, with c = 1 - area / CRUSHED,
 * it has the further energy  RESISTANCE E c^3 / 3  by volume, which no plastic flow relieves. */
FEM_INLINE void resist_collapse(batch_state *now, const fem_plate_batch *batch)
{
    const double crushed = 0.6, resistance = 2;
    const fem_double4 *u = now->pose.stretch;
    fem_double4 c = fem_double4_max(1 - (u[0] * u[1] - u[2] * u[2]) / crushed, 0);
    if (c[0] + c[1] + c[2] + c[3] == 0)
        return;
    fem_double4 scale = resistance * batch->volume * batch->young * c * c;
    now->work += scale * c * (2.0 / 3);
    now->stress.membrane[0] -= scale / crushed * u[1];
    now->stress.membrane[1] -= scale / crushed * u[0];
    now->stress.membrane[2] += scale / crushed * u[2];
}

/* Nor does a plastic hinge stop a corner from turning right round against its face. So past an
 * angle of FOLDED, which is more than any fold needs, it has the further energy RESISTANCE D (angle
 * - FOLDED)^2 / 2, with D the drilling stiffness. */
FEM_INLINE void resist_twisting(batch_state *now, const fem_plate_batch *batch, int size)
{
    const double folded = 1.6, resistance = 40;
    FEM_UNROLL
    for (int i = 0; i < size; i++) {
        fem_double4 square = fem_vec3x4_dot(now->strain.rotations[i], now->strain.rotations[i]);
        fem_double4_mask past = FEM_COMPARE(square, >, folded * folded);
        if (!(past[0] | past[1] | past[2] | past[3]))
            continue;
        fem_double4 angle = fem_double4_sqrt(fem_double4_max(square, folded * folded));
        fem_double4 moment = resistance * batch->drilling * (angle - folded);
        now->work += moment * (angle - folded);
        now->stress.rotations[i] =
            fem_vec3x4_mad(now->stress.rotations[i], moment / angle, now->strain.rotations[i]);
    }
}

FEM_INLINE void compute_stress(batch_state *now, const fem_plate_batch *batch,
                               const fem_plate_options *options, bool *flowing, int size)
{
    fem_plate_deform(&now->pose, &now->strain, batch, &now->motion, options->objective, size);
    apply_stiffness(&now->stress, batch, &now->strain, size);
    now->work = work_of(&now->stress, &now->strain, size);
    if (batch->ductile && options->plastics)
        apply_plasticity(now, batch, options, flowing, size);
    if (options->objective) {
        resist_collapse(now, batch);
        resist_twisting(now, batch, size);
    }
}

FEM_INLINE void scatter(batch_state *now, const fem_plate_batch *batch, bool objective,
                        fem_plate_node *gradients, int size)
{
    FEM_UNROLL
    for (int i = 0; i < size; i++)
        if (objective)
            now->stress.rotations[i] = fem_plate_moment(&now->pose, i, now->stress.rotations[i]);
    fem_vec3x4 corners[4][2];
    fem_plate_distribute(corners, batch, &now->pose, &now->stress, size);
    FEM_UNROLL
    for (int i = 0; i < size; i++) {
        fem_double4 forces[4] = {corners[i][0].x, corners[i][0].y, corners[i][0].z};
        fem_double4 moments[4] = {corners[i][1].x, corners[i][1].y, corners[i][1].z};
        fem_double4_transpose(forces);
        fem_double4_transpose(moments);
        FEM_UNROLL
        for (int lane = 0; lane < FEM_PLATE_LANES; lane++) {
            fem_plate_node *gradient = &gradients[batch->slots[i][lane]];
            gradient->displacement += forces[lane];
            gradient->rotation += moments[lane];
        }
    }
}

FEM_INLINE void prefetch(const void *from, const void *to)
{
    for (const char *line = from; line < (const char *)to; line += 64)
        __builtin_prefetch(line);
}

/* Software pipelining: each phase runs over several batches before the next starts, which hides the
 * latency of square roots and of memory. */
enum { GROUP = 8 };

FEM_INLINE fem_double4 group_gradient(fem_plates group, size_t ahead,
                                      const fem_plate_options *options, const fem_plate_node *nodes,
                                      fem_plate_node *gradients, bool *flowing, int size)
{
    const fem_plate_batch *batches = group.batches;
    batch_state now[GROUP];
    fem_double4 work = {0};
    for (size_t b = 0; b < group.count; b++) {
        prefetch(&batches[b].volume, &batches[b].bending[size == 4 ? 45 : 21]);
        fem_plate_gather(&now[b].motion, &batches[b], batches[b].slots, nodes, size);
    }
    for (size_t b = 0; b < group.count && options->objective; b++)
        fem_plate_frame(&now[b].pose, &now[b].motion);
    for (size_t b = 0; b < group.count && options->objective; b++)
        fem_plate_local_rotations(&now[b].pose, &now[b].motion, size);
    for (size_t b = 0; b < group.count; b++) {
        if (b < ahead)
            prefetch(&batches[group.count + b], &batches[group.count + b].volume);
        compute_stress(&now[b], &batches[b], options, flowing, size);
        work += now[b].work;
    }
    for (size_t b = 0; b < group.count; b++)
        scatter(&now[b], &batches[b], options->objective, gradients, size);
    return work;
}

double FEM_VARIANT(fem_plates_gradient)(fem_plates plates, const fem_plate_options *options,
                                        const fem_plate_node *nodes, fem_plate_node *gradients,
                                        bool *flowing)
{
    fem_double4 work = {0};
    for (size_t done = 0; done < plates.count;) {
        fem_plates group = {0, plates.batches + done};
        for (; done < plates.count && group.count < GROUP &&
               plates.batches[done].size == group.batches->size;
             done++)
            group.count++;
        work +=
            group.batches->size == 4
                ? group_gradient(group, plates.count - done, options, nodes, gradients, flowing, 4)
                : group_gradient(group, plates.count - done, options, nodes, gradients, flowing, 3);
    }
    return (work[0] + work[1]) + (work[2] + work[3]);
}

FEM_INLINE void evaluate(batch_state *now, const fem_plate_batch *batch,
                         const fem_plate_options *options, const fem_plate_node *nodes, int size)
{
    fem_plate_gather(&now->motion, batch, batch->nodes, nodes, size);
    if (options->objective) {
        fem_plate_frame(&now->pose, &now->motion);
        fem_plate_local_rotations(&now->pose, &now->motion, size);
    }
    compute_stress(now, batch, options, NULL, size);
}

static void evaluate_batch(batch_state *now, const fem_plate_batch *batch,
                           const fem_plate_options *options, const fem_plate_node *nodes)
{
    *now = (batch_state){0};
    if (batch->size == 4)
        evaluate(now, batch, options, nodes, 4);
    else
        evaluate(now, batch, options, nodes, 3);
}

/* Projects a plane stress onto its tensile principal stresses, each less `slack`. */
static void keep_tension(fem_double4 s[3], fem_double4 slack)
{
    fem_double4 mean = (s[0] + s[1]) / 2 - slack, half = (s[0] - s[1]) / 2;
    fem_double4 radius = fem_double4_sqrt(half * half + s[2] * s[2] + 1e-200);
    fem_double4 high = fem_double4_max(mean + radius, 0);
    fem_double4 low = fem_double4_max(mean - radius, 0), share = (high - low) / (2 * radius);
    s[0] = (high + low) / 2 + share * half;
    s[1] = (high + low) / 2 - share * half;
    s[2] *= share;
}

/* One column of the tangent stiffness: the forces and moments at all corners for a unit translation
 * or rotation of one, along a direction in the corotational frame. */
FEM_INLINE void find_column(fem_vec3x4 column[4][2], const fem_plate_batch *batch,
                            const batch_state *now, int corner, bool is_rotation,
                            fem_vec3x4 direction, int size)
{
    fem_plate_motion motion = {0};
    if (is_rotation)
        motion.rotations[corner] = direction;
    for (int w = 0; w < size - 1 && !is_rotation; w++)
        motion.sums[w] = fem_vec3x4_scale(direction, batch->weights[w][corner]);
    fem_plate_strain strain, stress;
    fem_plate_linearise(&strain, &now->pose, &motion, size);
    apply_stiffness(&stress, batch, &strain, size);
    fem_plate_distribute(column, batch, &now->pose, &stress, size);
    const fem_double4 *s = now->stress.membrane;
    fem_double4 along = s[0] * motion.sums[0].z + s[2] * motion.sums[1].z;
    fem_double4 across = s[2] * motion.sums[0].z + s[1] * motion.sums[1].z;
    for (int i = 0; i < size && !is_rotation; i++)
        column[i][0] = fem_vec3x4_mad(column[i][0],
                                      along * batch->weights[0][i] + across * batch->weights[1][i],
                                      now->pose.axes[2]);
}

FEM_INLINE fem_double4 entry_of(fem_vec3x4 columns[6][4][2], int corner, int row, int column)
{
    const fem_vec3x4 *part = &columns[column][corner][row / 3];
    return row % 3 == 0 ? part->x : row % 3 == 1 ? part->y : part->z;
}

/* `columns` are corner a's. */
static void add_blocks(const fem_cholesky *matrix, const fem_plate_batch *batch, int a, int b,
                       fem_vec3x4 columns[6][4][2])
{
    fem_double4_mask flipped = {0};
    fem_double4 *blocks[FEM_PLATE_LANES];
    for (size_t lane = 0; lane < FEM_PLATE_LANES; lane++) {
        uint32_t own = batch->nodes[a][lane], other = batch->nodes[b][lane];
        flipped[lane] = matrix->ranks[own] > matrix->ranks[other] ? -1 : 0;
        blocks[lane] = (fem_double4 *)fem_cholesky_block(matrix, own, other);
    }
    FEM_UNROLL
    for (int part = 0; part < 9; part++) {
        fem_double4 four[4];
        FEM_UNROLL
        for (int i = 0; i < 4; i++) {
            int row = (4 * part + i) % 6, column = (4 * part + i) / 6;
            four[i] = fem_double4_select(flipped, entry_of(columns, b, column, row),
                                         entry_of(columns, b, row, column));
        }
        fem_double4_transpose(four);
        FEM_UNROLL
        for (size_t lane = 0; lane < FEM_PLATE_LANES; lane++)
            if (lane < batch->count)
                blocks[lane][part] += four[lane];
    }
}

FEM_INLINE void assemble(const fem_plate_batch *batch, const batch_state *now,
                         const fem_cholesky *matrix, int size)
{
    const fem_vec3x4 *r = now->pose.axes;
    const fem_vec3x4 directions[3] = {
        {r[0].x, r[1].x, r[2].x}, {r[0].y, r[1].y, r[2].y}, {r[0].z, r[1].z, r[2].z}};
    for (int a = 0; a < size; a++) {
        fem_vec3x4 columns[6][4][2];
        for (int k = 0; k < 6; k++)
            find_column(columns[k], batch, now, a, k >= 3, directions[k % 3], size);
        for (int b = 0; b <= a; b++)
            add_blocks(matrix, batch, a, b, columns);
    }
}

void FEM_VARIANT(fem_plates_assemble)(fem_plates plates, const fem_plate_options *options,
                                      const fem_plate_node *nodes, const fem_cholesky *matrix)
{
    for (const fem_plate_batch *batch = plates.batches; batch < plates.batches + plates.count;
         batch++) {
        batch_state now;
        evaluate_batch(&now, batch, options, nodes);
        for (int c = 0; c < 3 && !options->objective; c++)
            now.stress.membrane[c] = fem_double4_all(0);
        fem_double4 gradient_norm = {0};
        for (size_t i = 0; i < 2 * (size_t)batch->size; i++)
            gradient_norm += batch->weights[i % 2][i / 2] * batch->weights[i % 2][i / 2];
        keep_tension(now.stress.membrane, options->rounding * batch->volume * batch->young *
                                              fem_double4_sqrt(gradient_norm));
        if (batch->size == 4)
            assemble(batch, &now, matrix, 4);
        else
            assemble(batch, &now, matrix, 3);
    }
}

static fem_mat3 tensor_of(const fem_double4 s[3], const fem_vec3x4 axes[3], size_t lane)
{
    fem_mat3 frame,
        plane = {{fem_vec(s[0][lane], s[2][lane], 0), fem_vec(s[2][lane], s[1][lane], 0)}};
    for (int k = 0; k < 3; k++)
        frame.row[k] = fem_vec(axes[k].x[lane], axes[k].y[lane], axes[k].z[lane]);
    return fem_mat_rotate(fem_mat_transpose(frame), plane);
}

void FEM_VARIANT(fem_plates_measure)(fem_plates plates, const fem_plate_options *options,
                                     const fem_plate_node *nodes, fem_plate_stress *stresses)
{
    for (const fem_plate_batch *batch = plates.batches; batch < plates.batches + plates.count;
         batch++) {
        batch_state now;
        evaluate_batch(&now, batch, options, nodes);
        fem_section strain = section_of(batch, &now.strain, batch->size == 4 ? 4 : 3);
        for (int e = 0; e < 6; e++)
            strain.at[e / 3][e % 3] -= now.plastic.at[e / 3][e % 3];
        fem_section stress = fem_section_stress(batch, &strain);
        for (size_t lane = 0; lane < batch->count; lane++) {
            fem_mat3 middle = tensor_of(stress.at[0], now.pose.axes, lane);
            fem_mat3 bent = tensor_of(stress.at[1], now.pose.axes, lane);
            stresses[batch->faces[lane]] = (fem_plate_stress){
                {fem_mat_add_scaled(middle, -1.5, bent), fem_mat_add_scaled(middle, 1.5, bent)},
                now.work[lane] / 2};
        }
    }
}
