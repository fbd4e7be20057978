#include "solve/lbfgs_history.h"

/* The preconditioner is scaled to the latest curvature, within these bounds. */
static const double LEAST_SCALE = 0.05, MOST_SCALE = 1.2;

static void remember(sim_lbfgs_history *memory, sim_lbfgs_step *search, sim_dots *dots)
{
    double length = search->step_length, sy = length * (dots->direction - memory->slope);
    double yhy = dots->scaled - 2 * dots->last_scaled + memory->last.scaled;
    if (!(sy > -1e-4 * length * memory->slope && yhy > 1e-6 * memory->last.scaled))
        return; /* the energy is not convex along this step, or the change is lost in rounding */
    size_t row = memory->count < SIM_HISTORY ? memory->count++ : memory->oldest++ % SIM_HISTORY;
    for (size_t i = 0; i < memory->count; i++) {
        memory->sy[i][row] = dots->steps[i] - memory->last.steps[i];
        memory->yhy[i][row] = memory->yhy[row][i] = dots->changes[i] - memory->last.changes[i];
    }
    memory->sy[row][row] = sy;
    memory->yhy[row][row] = yhy;
    dots->steps[row] = length * dots->direction;
    dots->changes[row] = dots->scaled - dots->last_scaled;
    search->newest = row;
}

/* Returns the slope of the energy along the direction. */
static double recurse(const sim_lbfgs_history *memory, sim_lbfgs_step *search, const sim_dots *dots)
{
    size_t count = memory->count, rows[SIM_HISTORY];
    double a[SIM_HISTORY], c[SIM_HISTORY], scale = 1;
    for (size_t k = 0; k < count; k++)
        rows[k] = (memory->oldest + k) % SIM_HISTORY;
    for (size_t k = count; k-- > 0;) {
        a[k] = dots->steps[rows[k]];
        for (size_t j = k + 1; j < count; j++)
            a[k] -= a[j] * memory->sy[rows[k]][rows[j]];
        a[k] /= memory->sy[rows[k]][rows[k]];
    }
    if (count > 0) {
        size_t newest = rows[count - 1];
        scale = fem_clamp(memory->sy[newest][newest] / memory->yhy[newest][newest], LEAST_SCALE,
                          MOST_SCALE);
    }
    double slope = -scale * dots->scaled;
    search->of_scaled = (float)-scale;
    for (size_t k = 0; k < count; k++) {
        double b = dots->changes[rows[k]];
        for (size_t j = 0; j < count; j++)
            b -= a[j] * memory->yhy[rows[k]][rows[j]];
        b *= scale;
        for (size_t j = 0; j < k; j++)
            b += c[j] * memory->sy[rows[j]][rows[k]];
        c[k] = a[k] - b / memory->sy[rows[k]][rows[k]];
        search->of_steps[rows[k]] = (float)-c[k];
        search->of_changes[rows[k]] = (float)(scale * a[k]);
        slope += scale * a[k] * dots->changes[rows[k]] - c[k] * dots->steps[rows[k]];
    }
    search->history = count;
    return slope;
}

void sim_lbfgs_direction(sim_lbfgs_history *curvature, sim_lbfgs_step *search, sim_dots dots,
                         bool stepped)
{
    search->newest = SIM_HISTORY;
    if (stepped)
        remember(curvature, search, &dots);
    double slope = recurse(curvature, search, &dots);
    if (!(slope < 0)) { /* rounding has spoilt the memory */
        *curvature = (sim_lbfgs_history){0};
        search->newest = SIM_HISTORY;
        slope = recurse(curvature, search, &dots);
    }
    curvature->slope = slope;
    curvature->last = dots;
}
