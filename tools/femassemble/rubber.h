/* The options for rubber, tissue and wood: a law's constants, fibres, and a Prony series. */
#ifndef FEMASSEMBLE_RUBBER_H
#define FEMASSEMBLE_RUBBER_H

#include "material_spec.h"
#include "tool/options.h"

typedef struct {
    size_t count;
    double at[2 * FEM_MAX_PRONY_TERMS];
} number_list;

typedef struct {
    fem_region region;
    fem_fibre fibre;
    double ratio; /* of a grain, whose modulus comes out of Young's; else 0 */
} fibre_option;

typedef FEM_LIST(fibre_option) fibre_options;

typedef struct {
    number_list constants, prony;
    fibre_options fibres;
} rubber_options;

fem_option_parser option_constants, option_prony; /* number_list */
fem_option_parser option_fibres, option_grain;    /* fibre_options */

/* Checks the constants against the model, and adds the moduli that they stand for to `list`. */
fem_status rubber_add_moduli(material_spec *list, const rubber_options *given, const char *model,
                             fem_error *err);

/* Completes materials whose model and table are set, in memory from the pool. */
fem_status rubber_apply(fem_materials *materials, const rubber_options *given, const fem_mesh *mesh,
                        fem_pool *pool, fem_error *err);

void rubber_options_free(rubber_options *given);

#endif
