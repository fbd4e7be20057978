/* Terms of the elastic energy that are not the law of one element: springs, shared pressure and
 * tethers. Each comes in batches of eight, and a run of batches is a patch with slots of its own.
 */
#ifndef SIM_ELEMENTS_TERM_H
#define SIM_ELEMENTS_TERM_H

#include "linalg/lanes_vec3.h"

/* Adds to `gradients` and returns twice the energy [J]. Both arrays are by the patch's slots. */
typedef float sim_term_function(const void *batches, size_t count, const fem_float4 *displacements,
                                fem_float4 *gradients);

typedef struct {
    sim_term_function *evaluate; /* NULL for pressure cells, which also record their tension */
    const void *batches;
    size_t count;
} sim_term;

/* One node of each of eight terms, as 4 times its slot. */
typedef uint16_t sim_term_node[FEM_LANES];

/* Lanes i and i + 4. */
FEM_INLINE fem_lanes sim_term_pair(const fem_float4 *slots, const sim_term_node node, int i)
{
    const float *numbers = (const float *)slots;
    return fem_lanes_join(*(const fem_float4 *)(numbers + node[i]),
                          *(const fem_float4 *)(numbers + node[i + 4]));
}

FEM_INLINE void sim_term_add_pair(fem_float4 *slots, const sim_term_node node, int i,
                                  fem_lanes pair)
{
    *(fem_float4 *)((float *)slots + node[i]) += fem_lanes_low(pair);
    *(fem_float4 *)((float *)slots + node[i + 4]) += fem_lanes_high(pair);
}

/* The value at one node minus that at another. */
FEM_INLINE sim_lanes_vec3 sim_term_read(const fem_float4 *slots, const sim_term_node node,
                                        const sim_term_node origin)
{
    fem_lanes pairs[4];
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        pairs[i] = sim_term_pair(slots, node, i) - sim_term_pair(slots, origin, i);
    fem_lanes_transpose(pairs);
    return (sim_lanes_vec3){{pairs[0], pairs[1], pairs[2]}};
}

/* Adds these values to nodes 1 to `count`, and subtracts their sum from node 0. */
FEM_INLINE void sim_term_scatter(fem_float4 *slots, const sim_term_node *nodes,
                                 const sim_lanes_vec3 *values, int count)
{
    fem_lanes origin[4] = {{0}};
    FEM_UNROLL
    for (int k = 0; k < count; k++) {
        fem_lanes pairs[4] = {values[k].at[0], values[k].at[1], values[k].at[2], {0}};
        fem_lanes_transpose(pairs);
        FEM_UNROLL
        for (int i = 0; i < 4; i++) {
            sim_term_add_pair(slots, nodes[k + 1], i, pairs[i]);
            origin[i] -= pairs[i];
        }
    }
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        sim_term_add_pair(slots, nodes[0], i, origin[i]);
}

#endif
