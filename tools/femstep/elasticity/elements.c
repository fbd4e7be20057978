#include "elasticity/elements.h"

#include "mechanics/pressure.h"

#include <string.h>

enum { CUBE_BATCH_TETS = FEM_CUBE_TETS * FEM_LANES };

/* K_ii = V ((lambda + mu) g g^T + mu |g|^2 I) */
static void add_diagonal(fem_float4_mat3 *block, fem_vec3 gradient, float mu, float lambda)
{
    static const fem_float4 unit[3] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    fem_float4 g = fem_float4_from(gradient);
    float shear = mu * (float)fem_dot(gradient, gradient);
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        block->column[i] += (lambda + mu) * g[i] * g + shear * unit[i];
}

static void fill_lane(fem_elements *elements, size_t index, const fem_mesh *mesh,
                      const fem_materials *materials)
{
    fem_batch *batch = &elements->batches[index / FEM_LANES];
    size_t lane = index % FEM_LANES, tet = elements->tets[index];
    const fem_material *material = fem_element_material(materials, tet);
    fem_vec3 g[4];
    double volume = fem_tet_gradients(g, mesh->nodes, mesh->tets[tet]) * fem_mesh_fill(mesh, tet);
    float mu = (float)(volume * fem_material_mu(material));
    float lambda = (float)(volume * fem_element_lambda(materials, tet));
    fem_lanes_mat_set(&batch->gradients, lane, fem_mat_rows(g[1], g[2], g[3]));
    batch->moduli.mu[lane] = mu;
    batch->moduli.lambda[lane] = lambda;
    batch->compliance[lane] = 1 / (2 * mu + fabsf(lambda) + 1e-30F);
    for (int corner = 0; corner < 4; corner++)
        add_diagonal(&elements->diagonal[elements->corners[index][corner]], g[corner], mu, lambda);
}

/* Moves the tets of whole batches of cubes to the front, and returns those cubes. */
static fem_cube *put_cubes_first(fem_elements *elements, const fem_mesh *mesh)
{
    size_t count = elements->tet_count, found = 0;
    fem_cube *cubes = FEM_NEW(fem_cube, count / FEM_CUBE_TETS + 1);
    for (size_t t = 0; t + FEM_CUBE_TETS <= count; t++)
        if (fem_cube_find(&cubes[found], t, elements->tets, elements->corners, mesh)) {
            found++;
            t += FEM_CUBE_TETS - 1;
        }
    elements->cube_batch_count = found / FEM_LANES;
    size_t placed = elements->cube_batch_count * CUBE_BATCH_TETS;
    uint32_t *tets = fem_copy(elements->tets, count, sizeof *tets);
    uint32_t(*corners)[4] = fem_copy(elements->corners, count, sizeof *corners);
    bool *moved = FEM_NEW(bool, count);
    for (size_t to = 0, other = 0; to < count; to++) {
        while (to >= placed && moved[other])
            other++;
        size_t batch = to / FEM_LANES, cube = batch / FEM_CUBE_TETS * FEM_LANES + to % FEM_LANES;
        size_t from = to < placed ? cubes[cube].tets[batch % FEM_CUBE_TETS] : other;
        moved[from] = true;
        elements->tets[to] = tets[from];
        memcpy(elements->corners[to], corners[from], sizeof *corners);
    }
    free(moved);
    free(corners);
    free(tets);
    return cubes;
}

/* `latest` holds 1 + the last slot that each node was given. */
static void assign_slots(fem_elements *elements, fem_patch *patch, size_t first, size_t end,
                         uint32_t *latest, fem_indices *slots)
{
    patch->first_batch = (uint32_t)(first / FEM_LANES);
    patch->batch_count = (uint32_t)((end - first + FEM_LANES - 1) / FEM_LANES);
    patch->first_slot = (uint32_t)slots->count;
    for (size_t t = first; t < end; t++)
        for (int corner = 0; corner < 4; corner++) {
            uint32_t node = elements->corners[t][corner];
            if (latest[node] <= patch->first_slot) {
                FEM_PUSH(*slots, node);
                latest[node] = (uint32_t)slots->count;
            }
            elements->batches[t / FEM_LANES].corners[corner][t % FEM_LANES] =
                (uint16_t)(4 * (latest[node] - 1 - patch->first_slot));
        }
    patch->slot_count = (uint32_t)slots->count - patch->first_slot;
}

static void fill_cube_batches(fem_elements *elements, const fem_patch *patch, const fem_cube *cubes,
                              const uint32_t *latest)
{
    size_t end = FEM_MIN((patch->first_batch + patch->batch_count) / FEM_CUBE_TETS,
                         elements->cube_batch_count);
    for (size_t b = patch->first_batch / FEM_CUBE_TETS; b < end; b++) {
        fem_cube_batch *batch = &elements->cube_batches[b];
        for (size_t t = 0; t < FEM_CUBE_TETS; t++) {
            batch->moduli[t] = elements->batches[FEM_CUBE_TETS * b + t].moduli;
            batch->compliances[t] = elements->batches[FEM_CUBE_TETS * b + t].compliance;
        }
        for (size_t lane = 0; lane < FEM_LANES; lane++) {
            const fem_cube *cube = &cubes[FEM_LANES * b + lane];
            batch->per_side[lane] = (float)(1 / cube->side);
            for (size_t c = 0; c < 8; c++)
                batch->corners[c][lane] =
                    (uint16_t)(4 * (latest[cube->nodes[c]] - 1 - patch->first_slot));
        }
    }
}

/* Patches of one size, in a number that two or four threads can share evenly. */
static size_t patch_length(size_t tet_count)
{
    size_t groups = (tet_count + CUBE_BATCH_TETS - 1) / CUBE_BATCH_TETS;
    size_t patches = (tet_count + FEM_PATCH_TETS - 1) / FEM_PATCH_TETS;
    patches = patches > 2 ? (patches + 3) / 4 * 4 : FEM_MAX(patches, 1);
    return CUBE_BATCH_TETS * FEM_MAX((groups + patches - 1) / patches, 1);
}

void fem_elements_build(fem_elements *elements, size_t node_count, const fem_mesh *mesh,
                        const fem_materials *materials, fem_pool *pool)
{
    size_t count = elements->tet_count;
    fem_cube *cubes = put_cubes_first(elements, mesh);
    elements->cube_batches = FEM_TAKE(pool, fem_cube_batch, elements->cube_batch_count);
    elements->batches = FEM_TAKE(pool, fem_batch, (count + FEM_LANES - 1) / FEM_LANES);
    elements->diagonal = FEM_TAKE(pool, fem_float4_mat3, node_count);
    for (size_t t = 0; t < count; t++)
        fill_lane(elements, t, mesh, materials);
    fem_plasticity_build(&elements->plasticity, elements->tets, count, materials, pool);

    size_t length = patch_length(count);
    elements->patch_count = (count + length - 1) / length;
    elements->patches = FEM_TAKE(pool, fem_patch, elements->patch_count);
    uint32_t *latest = FEM_NEW(uint32_t, node_count);
    fem_indices slots = {0};
    for (size_t p = 0; p < elements->patch_count; p++) {
        assign_slots(elements, &elements->patches[p], p * length, FEM_MIN((p + 1) * length, count),
                     latest, &slots);
        fill_cube_batches(elements, &elements->patches[p], cubes, latest);
    }
    free(cubes);
    free(latest);
    elements->slot_count = slots.count;
    elements->slot_nodes = fem_pool_adopt(pool, slots.items);
    elements->slot_gradients = FEM_TAKE(pool, fem_float4, slots.count);
}

size_t fem_elements_list_yielded(const fem_elements *elements, uint32_t *tets, fem_plastic *states)
{
    const fem_plasticity *plasticity = &elements->plasticity;
    size_t count = 0;
    for (size_t b = 0; b < plasticity->batch_count; b++) {
        size_t end = plasticity->yielded[b] ? FEM_MIN((b + 1) * FEM_LANES, elements->tet_count) : 0;
        for (size_t t = b * FEM_LANES; t < end; t++)
            if (fem_plasticity_get(plasticity, t, &states[count]))
                tets[count++] = elements->tets[t];
    }
    return count;
}
