/* Each lane helper by itself, so that its machine code can be looked at. */
#include "base/lanes.h"

typedef struct {
    fem_lanes lanes[4];
    fem_lane_mask masks[2];
    fem_float4 nodes[3];
    fem_double4 doubles[3];
    fem_lanes_mat3 matrix;
    uint32_t bits;
} operands;

#define HELPER(name, ...)                                                                          \
    void use_##name(operands *o);                                                                  \
    void use_##name(operands *o)                                                                   \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
    }

HELPER(mad, o->lanes[0] = fem_mad(o->lanes[1], o->lanes[2], o->lanes[3]))
HELPER(float4_mad, o->nodes[0] = fem_float4_mad(o->nodes[0], o->nodes[1], o->nodes[2]))
HELPER(double4_mad, o->doubles[0] = fem_double4_mad(o->doubles[0], o->doubles[1], o->doubles[2]))
HELPER(sqrt, o->lanes[0] = fem_lanes_sqrt(o->lanes[1]))
HELPER(max, o->lanes[0] = fem_lanes_max(o->lanes[1], o->lanes[2]))
HELPER(min, o->lanes[0] = fem_lanes_min(o->lanes[1], o->lanes[2]))
HELPER(select, o->lanes[0] = fem_lanes_select(o->masks[0], o->lanes[1], o->lanes[2]))
HELPER(compare, o->masks[0] = FEM_COMPARE(o->lanes[0], <, o->lanes[1]))
HELPER(compare_integers, o->masks[0] = FEM_COMPARE(o->masks[1], ==, 3))
HELPER(compare_doubles, o->masks[0] = (fem_lane_mask)FEM_COMPARE(o->doubles[0], >=, 0))
HELPER(bits, o->bits = fem_lanes_bits(o->masks[0]))
HELPER(any, o->bits = fem_lanes_any(o->masks[0]))
HELPER(join, o->lanes[0] *= fem_lanes_join(o->nodes[0], o->nodes[2]))
HELPER(halves, o->nodes[0] = fem_lanes_low(o->lanes[0]) + fem_lanes_high(o->lanes[1]))
HELPER(transpose, fem_lanes_transpose(o->lanes))
HELPER(cofactor, o->matrix = fem_lanes_mat_cofactor(&o->matrix))
