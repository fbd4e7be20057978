/* The forces, stiffness and stresses of a shell's faces. */
#include "mechanics/plate_yield.h"

FEM_INLINE fem_double4 *bend_of(fem_plate_strain *strain, int bend)
{
    return bend == 8  ? &strain->hourglass.z
           : bend % 2 ? &strain->turns[bend / 2].y
                      : &strain->turns[bend / 2].x;
}

FEM_INLINE void stiffen(fem_plate_strain *stress, const fem_plate_batch *batch,
                        fem_plate_strain *strain, int size)
{
    const int bend_count = 3 * size - 3;
    fem_plane_stress(stress->membrane, strain->membrane, batch->volume * batch->young,
                     batch->poisson);
    if (size == 4) {
        const fem_double4 *k = batch->hourglass;
        stress->hourglass.x = k[0] * strain->hourglass.x + k[2] * strain->hourglass.y;
        stress->hourglass.y = k[2] * strain->hourglass.x + k[1] * strain->hourglass.y;
    }
    FEM_UNROLL
    for (int i = 0; i < bend_count; i++) {
        fem_double4 sum = {0};
        FEM_UNROLL
        for (int j = 0; j < bend_count; j++)
            sum = fem_double4_mad(batch->bending[i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i],
                                  *bend_of(strain, j), sum);
        *bend_of(stress, i) = sum;
    }
    FEM_UNROLL
    for (int i = 0; i < size; i++)
        stress->turns[i].z = batch->drilling * strain->turns[i].z;
}

FEM_INLINE fem_double4 work_of(const fem_plate_strain *stress, const fem_plate_strain *strain,
                               int size)
{
    fem_double4 work =
        size == 4 ? fem_triple_dot(stress->hourglass, strain->hourglass) : fem_doubles_all(0);
    FEM_UNROLL
    for (int c = 0; c < 3; c++)
        work = fem_double4_mad(stress->membrane[c], strain->membrane[c], work);
    FEM_UNROLL
    for (int i = 0; i < size; i++)
        work += fem_triple_dot(stress->turns[i], strain->turns[i]);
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
                fem_double4_mad(batch->flexure[c][i], *bend_of(strain, i), section.at[1][c]);
    }
    return section;
}

/* A batch at the nodes' present places. */
typedef struct {
    fem_plate_motion motion;
    fem_plate_pose pose;
    fem_plate_strain strain, stress;
    fem_section set;  /* the plastic strains */
    fem_double4 work; /* twice the energy */
} condition;

/* Takes the plastic strains out of the stress. They flow further only if `flowing` is given. */
FEM_INLINE void relieve(condition *now, const fem_plate_batch *batch,
                        const fem_plate_options *terms, bool *flowing, int size)
{
    fem_section total = section_of(batch, &now->strain, size), elastic;
    const fem_plastic *states[FEM_PLATE_LANES];
    FEM_UNROLL
    for (int lane = 0; lane < FEM_PLATE_LANES; lane++)
        states[lane] = &terms->plastics[batch->faces[lane]];
    FEM_UNROLL
    for (int e = 0; e < 6; e++) {
        now->set.at[e / 3][e % 3] = (fem_double4){states[0]->offset[e], states[1]->offset[e],
                                                  states[2]->offset[e], states[3]->offset[e]};
        elastic.at[e / 3][e % 3] = total.at[e / 3][e % 3] - now->set.at[e / 3][e % 3];
    }
    fem_double4 worked = {states[0]->strain, states[1]->strain, states[2]->strain,
                          states[3]->strain};
    if (flowing && fem_section_flow(&now->set, &elastic, worked, batch, terms))
        *flowing = true;
    fem_section relief = fem_section_stress(batch, &now->set);
    FEM_UNROLL
    for (int c = 0; c < 3; c++) {
        fem_double4 pull = batch->volume * relief.at[0][c],
                    moment = batch->volume * relief.at[1][c];
        now->work += pull * (now->set.at[0][c] - 2 * total.at[0][c]) +
                     moment * (now->set.at[1][c] - 2 * total.at[1][c]);
        now->stress.membrane[c] -= pull;
        FEM_UNROLL
        for (int i = 0; i < 3 * size - 3; i++)
            *bend_of(&now->stress, i) -= moment * batch->flexure[c][i];
    }
    now->work = fem_doubles_at_least(now->work, 0);
}

FEM_INLINE void load(condition *now, const fem_plate_batch *batch, const fem_plate_options *terms,
                     bool *flowing, int size)
{
    fem_plate_deform(&now->pose, &now->strain, batch, &now->motion, terms->objective, size);
    stiffen(&now->stress, batch, &now->strain, size);
    now->work = work_of(&now->stress, &now->strain, size);
    if (batch->ductile && terms->plastics)
        relieve(now, batch, terms, flowing, size);
}

FEM_INLINE void scatter(condition *now, const fem_plate_batch *batch, bool rotates,
                        fem_plate_node *gradients, int size)
{
    FEM_UNROLL
    for (int i = 0; i < size; i++)
        if (rotates)
            now->stress.turns[i] = fem_plate_moment(&now->pose, i, now->stress.turns[i]);
    fem_triple corners[4][2];
    fem_plate_distribute(corners, batch, &now->pose, &now->stress, size);
    FEM_UNROLL
    for (int i = 0; i < size; i++) {
        fem_double4 forces[4] = {corners[i][0].x, corners[i][0].y, corners[i][0].z};
        fem_double4 moments[4] = {corners[i][1].x, corners[i][1].y, corners[i][1].z};
        fem_doubles_transpose(forces);
        fem_doubles_transpose(moments);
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

/* Each part of the work goes over several batches before the next starts, so that the CPU has
 * something to do while it waits for a square root, or for memory. */
enum { GROUP = 8 };

FEM_INLINE fem_double4 respond(fem_plates group, size_t ahead, const fem_plate_options *terms,
                               const fem_plate_node *nodes, fem_plate_node *gradients,
                               bool *flowing, int size)
{
    const fem_plate_batch *batches = group.batches;
    condition now[GROUP];
    fem_double4 work = {0};
    for (size_t b = 0; b < group.count; b++) {
        prefetch(&batches[b].volume, &batches[b].bending[size == 4 ? 45 : 21]);
        fem_plate_gather(&now[b].motion, &batches[b], batches[b].slots, nodes, size);
    }
    for (size_t b = 0; b < group.count && terms->objective; b++)
        fem_plate_orient(&now[b].pose, &now[b].motion);
    for (size_t b = 0; b < group.count && terms->objective; b++)
        fem_plate_relate(&now[b].pose, &now[b].motion, size);
    for (size_t b = 0; b < group.count; b++) {
        if (b < ahead)
            prefetch(&batches[group.count + b], &batches[group.count + b].volume);
        load(&now[b], &batches[b], terms, flowing, size);
        work += now[b].work;
    }
    for (size_t b = 0; b < group.count; b++)
        scatter(&now[b], &batches[b], terms->objective, gradients, size);
    return work;
}

double FEM_VARIANT(fem_plates_gradient)(fem_plates plates, const fem_plate_options *terms,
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
        work += group.batches->size == 4
                    ? respond(group, plates.count - done, terms, nodes, gradients, flowing, 4)
                    : respond(group, plates.count - done, terms, nodes, gradients, flowing, 3);
    }
    return (work[0] + work[1]) + (work[2] + work[3]);
}

FEM_INLINE void examine(condition *now, const fem_plate_batch *batch,
                        const fem_plate_options *terms, const fem_plate_node *nodes, int size)
{
    fem_plate_gather(&now->motion, batch, batch->nodes, nodes, size);
    if (terms->objective) {
        fem_plate_orient(&now->pose, &now->motion);
        fem_plate_relate(&now->pose, &now->motion, size);
    }
    load(now, batch, terms, NULL, size);
}

static void find_condition(condition *now, const fem_plate_batch *batch,
                           const fem_plate_options *terms, const fem_plate_node *nodes)
{
    *now = (condition){0};
    if (batch->size == 4)
        examine(now, batch, terms, nodes, 4);
    else
        examine(now, batch, terms, nodes, 3);
}

/* Leaves of a plane stress only its principal tensions, less some slack. */
static void keep_tension(fem_double4 s[3], fem_double4 slack)
{
    fem_double4 mean = (s[0] + s[1]) / 2 - slack, half = (s[0] - s[1]) / 2;
    fem_double4 radius = fem_doubles_sqrt(half * half + s[2] * s[2] + 1e-200);
    fem_double4 high = fem_doubles_at_least(mean + radius, 0);
    fem_double4 low = fem_doubles_at_least(mean - radius, 0), share = (high - low) / (2 * radius);
    s[0] = (high + low) / 2 + share * half;
    s[1] = (high + low) / 2 - share * half;
    s[2] *= share;
}

/* What every corner feels when one of them shifts or spins along a direction of the pose. */
FEM_INLINE void find_column(fem_triple column[4][2], const fem_plate_batch *batch,
                            const condition *now, int corner, bool spins, fem_triple direction,
                            int size)
{
    fem_plate_motion motion = {0};
    if (spins)
        motion.turns[corner] = direction;
    for (int w = 0; w < size - 1 && !spins; w++)
        motion.sums[w] = fem_triple_scale(direction, batch->weights[w][corner]);
    fem_plate_strain strain, stress;
    fem_plate_linearise(&strain, &now->pose, &motion, size);
    stiffen(&stress, batch, &strain, size);
    fem_plate_distribute(column, batch, &now->pose, &stress, size);
    const fem_double4 *s = now->stress.membrane;
    fem_double4 along = s[0] * motion.sums[0].z + s[2] * motion.sums[1].z;
    fem_double4 across = s[2] * motion.sums[0].z + s[1] * motion.sums[1].z;
    for (int i = 0; i < size && !spins; i++)
        column[i][0] = fem_triple_mad(column[i][0],
                                      along * batch->weights[0][i] + across * batch->weights[1][i],
                                      now->pose.axes[2]);
}

FEM_INLINE fem_double4 entry_of(fem_triple columns[6][4][2], int corner, int felt, int moved)
{
    const fem_triple *part = &columns[moved][corner][felt / 3];
    return felt % 3 == 0 ? part->x : felt % 3 == 1 ? part->y : part->z;
}

/* `columns` are corner a's. */
static void add_blocks(const fem_cholesky *matrix, const fem_plate_batch *batch, int a, int b,
                       fem_triple columns[6][4][2])
{
    fem_doubles_mask flipped = {0};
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
            four[i] = fem_doubles_select(flipped, entry_of(columns, b, column, row),
                                         entry_of(columns, b, row, column));
        }
        fem_doubles_transpose(four);
        FEM_UNROLL
        for (size_t lane = 0; lane < FEM_PLATE_LANES; lane++)
            if (lane < batch->count)
                blocks[lane][part] += four[lane];
    }
}

FEM_INLINE void assemble(const fem_plate_batch *batch, const condition *now,
                         const fem_cholesky *matrix, int size)
{
    const fem_triple *r = now->pose.axes;
    const fem_triple directions[3] = {
        {r[0].x, r[1].x, r[2].x}, {r[0].y, r[1].y, r[2].y}, {r[0].z, r[1].z, r[2].z}};
    for (int a = 0; a < size; a++) {
        fem_triple columns[6][4][2];
        for (int k = 0; k < 6; k++)
            find_column(columns[k], batch, now, a, k >= 3, directions[k % 3], size);
        for (int b = 0; b <= a; b++)
            add_blocks(matrix, batch, a, b, columns);
    }
}

void FEM_VARIANT(fem_plates_assemble)(fem_plates plates, const fem_plate_options *terms,
                                      const fem_plate_node *nodes, const fem_cholesky *matrix)
{
    for (const fem_plate_batch *batch = plates.batches; batch < plates.batches + plates.count;
         batch++) {
        condition now;
        find_condition(&now, batch, terms, nodes);
        for (int c = 0; c < 3 && !terms->objective; c++)
            now.stress.membrane[c] = fem_doubles_all(0);
        fem_double4 steepness = {0};
        for (size_t i = 0; i < 2 * (size_t)batch->size; i++)
            steepness += batch->weights[i % 2][i / 2] * batch->weights[i % 2][i / 2];
        keep_tension(now.stress.membrane,
                     terms->rounding * batch->volume * batch->young * fem_doubles_sqrt(steepness));
        if (batch->size == 4)
            assemble(batch, &now, matrix, 4);
        else
            assemble(batch, &now, matrix, 3);
    }
}

static fem_mat3 tensor_of(const fem_double4 s[3], const fem_triple axes[3], size_t lane)
{
    fem_mat3 frame,
        plane = {{fem_vec(s[0][lane], s[2][lane], 0), fem_vec(s[2][lane], s[1][lane], 0)}};
    for (int k = 0; k < 3; k++)
        frame.row[k] = fem_vec(axes[k].x[lane], axes[k].y[lane], axes[k].z[lane]);
    return fem_mat_rotate(fem_mat_transpose(frame), plane);
}

void FEM_VARIANT(fem_plates_measure)(fem_plates plates, const fem_plate_options *terms,
                                     const fem_plate_node *nodes, fem_plate_stress *stresses)
{
    for (const fem_plate_batch *batch = plates.batches; batch < plates.batches + plates.count;
         batch++) {
        condition now;
        find_condition(&now, batch, terms, nodes);
        fem_section strain = section_of(batch, &now.strain, batch->size == 4 ? 4 : 3);
        for (int e = 0; e < 6; e++)
            strain.at[e / 3][e % 3] -= now.set.at[e / 3][e % 3];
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
