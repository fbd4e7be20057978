/* Shell FEM: a piece made of the plates of mechanics/plate.h. */
#ifndef FEMSTEP_SHELL_SHELL_H
#define FEMSTEP_SHELL_SHELL_H

#include "elasticity/kind.h"
#include "shell/factor.h"

enum { FEM_SHELL_PATCH_BATCHES = 64 };

typedef struct {
    fem_plates plates;
    fem_shell_factor factor;
} fem_shell;

extern const fem_element_kind fem_shell_kind;

/* Node n with these displacements and turns. */
FEM_INLINE fem_plate_node fem_shell_node(const fem_solid *solid, const fem_float4 *z, size_t n)
{
    fem_plate_node node = {__builtin_convertvector(z[n], fem_double4),
                           __builtin_convertvector(z[solid->node_count + n], fem_double4)};
    if (solid->elements.law->objective) {
        fem_double4 squares = node.rotation * node.rotation;
        double half = 8 / (16 + squares[0] + squares[1] + squares[2]);
        node.rotation =
            half * (node.rotation + (fem_double4){0, 0, 0, 4}) - (fem_double4){0, 0, 0, 1};
    }
    return node;
}

static inline fem_plate_options fem_shell_terms(const fem_solid *solid)
{
    return (fem_plate_options){solid->elements.law->objective,
                               solid->plastics,
                               false,
                               solid->elements.plasticity.elapsed,
                               solid->elements.plasticity.damping,
                               .rounding = 0};
}

/* As the kind's `evaluate`, or its `commit`. */
typedef void fem_shell_response(const fem_solid *solid, size_t index, const fem_float4 *z,
                                bool commits);
FEM_DECLARE_VARIANTS(fem_shell_response, fem_shell_respond);

/* The stress in each of the solid's faces at z, in the piece's axes. */
void fem_shell_measure(const fem_solid *solid, fem_plate_stress *stresses);

#endif
