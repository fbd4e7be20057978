#include "mechanics/law.h"

static const fem_law LAWS[] = {
    {"linear", FEM_VARIANT(fem_law_linear), .objective = false},
    {"corotated", FEM_VARIANT(fem_law_corotated), .objective = true},
    {"stvk", FEM_VARIANT(fem_law_stvk), .objective = true},
    {"neohookean", FEM_VARIANT(fem_law_neohookean), .objective = true},
    /* Both have the shape of natural rubber's curve; the second is Ogden's fit to Treloar's. */
    {"mooney-rivlin", FEM_VARIANT(fem_law_mooney_rivlin), true, 2, {0.8F, 0.2F}, {2, -2}},
    {"ogden", FEM_VARIANT(fem_law_ogden), true, 3, {0.9692F, 0.0071F, 0.0237F}, {1.3F, 5, -2}},
    /* These models compute their own forces, and use a law only to report stress. */
    {"springs", FEM_VARIANT(fem_law_corotated), .objective = true},
    {"influence", FEM_VARIANT(fem_law_linear), .objective = false},
    {0},
};

const fem_law *FEM_VARIANT(fem_laws)(void)
{
    return LAWS;
}
