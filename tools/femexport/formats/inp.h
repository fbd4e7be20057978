/* What the parts of the CalculiX writer share. */
#ifndef FEMEXPORT_INP_H
#define FEMEXPORT_INP_H

#include "base/map.h"
#include "job.h"

/* A number of at most 20 characters, which is all that CalculiX reads of a field. */
#define INP_REAL "%.11e"

/* Elements that have one material and section. */
typedef struct {
    const fem_body_state *state;
    size_t element; /* one of them, for its material and fibres */
    double factor;  /* on a solid's moduli and density, or a shell's thickness */
    fem_indices members;
} inp_section;

typedef struct {
    FEM_LIST(inp_section) list;
    fem_map numbers;
    bool approximates; /* some law differs from ours beyond small strain */
} inp_sections;

/* Adds element `number` of the deck. Factors within a thousandth share a section. */
void inp_sections_add(inp_sections *sections, const fem_body_state *state, size_t element,
                      double factor, size_t number);

/* Writes the sets, materials and sections, and frees them. */
void inp_sections_write(inp_sections *sections, sink *out);

#endif
