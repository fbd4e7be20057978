#include "linalg/dense.h"

bool sim_dense_solve(double system[][SIM_MAX_DENSE_SIZE + 1], size_t size, double min_pivot)
{
    for (size_t k = 0; k < size; k++) {
        size_t best = k;
        for (size_t i = k; i < size; i++)
            if (fabs(system[i][k]) > fabs(system[best][k]))
                best = i;
        if (!(fabs(system[best][k]) > min_pivot))
            return false;
        for (size_t j = k; j <= size; j++) {
            double kept = system[k][j];
            system[k][j] = system[best][j];
            system[best][j] = kept;
        }
        for (size_t i = k + 1; i < size; i++) {
            double factor = system[i][k] / system[k][k];
            for (size_t j = k + 1; j <= size && factor != 0; j++)
                system[i][j] -= factor * system[k][j];
        }
    }
    for (size_t k = size; k-- > 0;) {
        system[k][size] /= system[k][k];
        for (size_t i = 0; i < k; i++)
            system[i][size] -= system[i][k] * system[k][size];
    }
    return true;
}
