#include "presets.h"

#include "tool/options.h"

const preset SOFT = {"soft", {.young = 3e5, .poisson = 0.3, .density = 1000}, 0.1, NULL, 0, 0};

static const fabric_terms SILK = {0.03, 2e-6, 0.08}, COTTON = {0.05, 2.5e-5, 0.08},
                          WOOL = {0.05, 4e-5, 0.12}, JERSEY = {0.1, 6e-6, 0.6},
                          DENIM = {0.06, 2e-4, 0.05}, LEATHER = {0.25, 1e-3, 0.2};

const preset CLOTH = {"cloth", {.young = 300, .poisson = 0.3, .density = 0.15}, 0.1, &COTTON, 0, 0};

/* Typical values, except that Poisson's ratio stops at 0.45, since more costs iterations, and that
 * damping is raised to include losses to supports and the air. */
static const preset PRESETS[] = {
    /* young, poisson, density, yield, hardening, creep, tear strain, strength */
    {"jelly", {5e4, 0.45, 1050, 0, 0, 0, 0, 3e4}, 0.15, NULL, 0, 5e2},
    {"foam", {5e4, 0.2, 40, 0, 0, 0, 0, 1e5}, 0.2, NULL, 0, 5e3},
    {"flesh", {1e5, 0.45, 1060, 0, 0, 0, 0, 3e5}, 0.25, NULL, 0, 1.5e4},
    {"rubber", {2e6, 0.45, 1100, 0, 0, 0, 0, 1.5e7}, 0.08, NULL, 0, 1.5e5},
    {"clay", {2e6, 0.4, 1800, 2e4, 4e4, 0, 1.5, 5e4}, 0.3, NULL, 0.95, 0},
    {"plastic", {2.3e9, 0.37, 1050, 4e7, 5e7, 0, 0.3, 6e7}, 0.05, NULL, 0.35, 2.5e6},
    {"wood", {1e10, 0.3, 550, 0, 0, 0, 0, 7e7}, 0.05, NULL, 0.55, 7e6},
    {"concrete", {3e10, 0.2, 2400, 0, 0, 0, 0, 3e6}, 0.05, NULL, 0.65, 1e6},
    {"glass", {7e10, 0.22, 2500, 0, 0, 0, 0, 4.5e7}, 0.02, NULL, 0.12, 7.5e5},
    {"aluminium", {6.9e10, 0.33, 2700, 2.75e8, 5e8, 0, 0.15, 3.5e8}, 0.02, NULL, 0.35, 2.9e7},
    {"steel", {2e11, 0.3, 7850, 2.5e8, 1e9, 0, 0.25, 5e8}, 0.02, NULL, 0.2, 1e8},
    {"silk", {100, 0.3, 0.05, 0, 0, 0, 0, 3e3}, 0.15, &SILK, 0, 0},
    {"cotton", {300, 0.3, 0.15, 0, 0, 0, 0, 8e3}, 0.1, &COTTON, 0, 0},
    {"wool", {250, 0.3, 0.25, 0, 0, 0, 0, 6e3}, 0.1, &WOOL, 0, 0},
    {"jersey", {40, 0.3, 0.18, 0, 0, 0, 0, 4e3}, 0.1, &JERSEY, 0, 0},
    {"denim", {1200, 0.3, 0.4, 0, 0, 0, 0, 1.6e4}, 0.08, &DENIM, 0, 0},
    {"leather", {5000, 0.3, 0.9, 0, 0, 0, 0, 2e4}, 0.08, &LEATHER, 0, 0},
};

fem_status preset_find(const preset **found, const char *name, fem_error *err)
{
    size_t row = 0;
    FEM_TRY(FEM_CHOOSE(&row, name, PRESETS, err));
    *found = &PRESETS[row];
    return FEM_OK;
}
