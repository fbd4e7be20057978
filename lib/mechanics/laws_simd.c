#include "mechanics/law.h"

static const fem_law LAWS[] = {
    {"linear", FEM_VARIANT(fem_law_linear), false},
    {"corotated", FEM_VARIANT(fem_law_corotated), true},
    {"stvk", FEM_VARIANT(fem_law_stvk), true},
    {"neohookean", FEM_VARIANT(fem_law_neohookean), true},
    /* These models compute their own forces, and use a law only to report stress. */
    {"springs", FEM_VARIANT(fem_law_corotated), true},
    {"influence", FEM_VARIANT(fem_law_linear), false},
    {0},
};

const fem_law *FEM_VARIANT(fem_laws)(void)
{
    return LAWS;
}
