#include "solve/lbfgs_history.h"

/* The preconditioner is scaled to the latest curvature, within these bounds. */
static const double MIN_SCALE = 0.05, MAX_SCALE = 1.2;

static void store_pair(sim_lbfgs_history *history, sim_lbfgs_step *step, sim_dots *dots)
{
    double length = step->step_length, sy = length * (dots->direction - history->slope);
    double yhy = dots->scaled - 2 * dots->last_scaled + history->last.scaled;
    if (!(sy > -1e-4 * length * history->slope && yhy > 1e-6 * history->last.scaled))
        return; /* the energy is not convex along this step, or the change is lost in rounding */
    size_t row = history->count < SIM_HISTORY ? history->count++ : history->oldest++ % SIM_HISTORY;
    for (size_t i = 0; i < history->count; i++) {
        history->sy[i][row] = dots->steps[i] - history->last.steps[i];
        history->yhy[i][row] = history->yhy[row][i] = dots->changes[i] - history->last.changes[i];
    }
    history->sy[row][row] = sy;
    history->yhy[row][row] = yhy;
    dots->steps[row] = length * dots->direction;
    dots->changes[row] = dots->scaled - dots->last_scaled;
    step->newest = row;
}

/* Returns the slope of the energy along the direction. */
static double two_loop(const sim_lbfgs_history *history, sim_lbfgs_step *step, const sim_dots *dots)
{
    size_t count = history->count, rows[SIM_HISTORY];
    double a[SIM_HISTORY], c[SIM_HISTORY], scale = 1;
    for (size_t k = 0; k < count; k++)
        rows[k] = (history->oldest + k) % SIM_HISTORY;
    for (size_t k = count; k-- > 0;) {
        a[k] = dots->steps[rows[k]];
        for (size_t j = k + 1; j < count; j++)
            a[k] -= a[j] * history->sy[rows[k]][rows[j]];
        a[k] /= history->sy[rows[k]][rows[k]];
    }
    if (count > 0) {
        size_t newest = rows[count - 1];
        scale = fem_clamp(history->sy[newest][newest] / history->yhy[newest][newest], MIN_SCALE,
                          MAX_SCALE);
    }
    double slope = -scale * dots->scaled;
    step->of_scaled = (float)-scale;
    for (size_t k = 0; k < count; k++) {
        double b = dots->changes[rows[k]];
        for (size_t j = 0; j < count; j++)
            b -= a[j] * history->yhy[rows[k]][rows[j]];
        b *= scale;
        for (size_t j = 0; j < k; j++)
            b += c[j] * history->sy[rows[j]][rows[k]];
        c[k] = a[k] - b / history->sy[rows[k]][rows[k]];
        step->of_steps[rows[k]] = (float)-c[k];
        step->of_changes[rows[k]] = (float)(scale * a[k]);
        slope += scale * a[k] * dots->changes[rows[k]] - c[k] * dots->steps[rows[k]];
    }
    step->history = count;
    return slope;
}

void sim_lbfgs_direction(sim_lbfgs_history *history, sim_lbfgs_step *step, sim_dots dots,
                         bool stepped)
{
    step->newest = SIM_HISTORY;
    if (stepped)
        store_pair(history, step, &dots);
    double slope = two_loop(history, step, &dots);
    if (!(slope < 0)) { /* rounding has spoilt the history */
        *history = (sim_lbfgs_history){0};
        step->newest = SIM_HISTORY;
        slope = two_loop(history, step, &dots);
    }
    history->slope = slope;
    history->last = dots;
}
