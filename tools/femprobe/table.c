#include "table.h"

#include "tool/options.h"

#include <string.h>

static const struct {
    const char *name;
    size_t offset;
    unsigned groups;
    bool is_position;
} COLUMNS[] = {
    {"time", offsetof(measurement, time), 0, false},
    {"x", offsetof(measurement, centre.x), MEASURE_MOTION, true},
    {"y", offsetof(measurement, centre.y), MEASURE_MOTION, true},
    {"z", offsetof(measurement, centre.z), MEASURE_MOTION, true},
    {"vx", offsetof(measurement, velocity.x), MEASURE_MOTION, false},
    {"vy", offsetof(measurement, velocity.y), MEASURE_MOTION, false},
    {"vz", offsetof(measurement, velocity.z), MEASURE_MOTION, false},
    {"ux", offsetof(measurement, displacement.x), MEASURE_DISPLACEMENT, true},
    {"uy", offsetof(measurement, displacement.y), MEASURE_DISPLACEMENT, true},
    {"uz", offsetof(measurement, displacement.z), MEASURE_DISPLACEMENT, true},
    {"ymin", offsetof(measurement, ymin), MEASURE_YMIN, true},
    {"speed_max", offsetof(measurement, speed_max), MEASURE_MOTION, false},
    {"kinetic", offsetof(measurement, kinetic), MEASURE_MOTION, false},
    {"elastic", offsetof(measurement, elastic), MEASURE_STRESS, false},
    {"potential", offsetof(measurement, potential), MEASURE_MOTION, false},
    {"energy", offsetof(measurement, energy), MEASURE_MOTION | MEASURE_STRESS, false},
    {"px", offsetof(measurement, momentum.x), MEASURE_MOTION, false},
    {"py", offsetof(measurement, momentum.y), MEASURE_MOTION, false},
    {"pz", offsetof(measurement, momentum.z), MEASURE_MOTION, false},
    {"lx", offsetof(measurement, angular_momentum.x), MEASURE_MOTION | MEASURE_ANGULAR, false},
    {"ly", offsetof(measurement, angular_momentum.y), MEASURE_MOTION | MEASURE_ANGULAR, false},
    {"lz", offsetof(measurement, angular_momentum.z), MEASURE_MOTION | MEASURE_ANGULAR, false},
    {"volume", offsetof(measurement, volume), MEASURE_VOLUME, false},
    {"mass", offsetof(measurement, mass), MEASURE_MOTION, false},
    {"pieces", offsetof(measurement, pieces), MEASURE_PIECES, false},
    {"stress_max", offsetof(measurement, stress_max), MEASURE_STRESS, false},
    {"plastic_max", offsetof(measurement, plastic_max), MEASURE_PLASTIC, false},
    {"contact_x", offsetof(measurement, report.contact_force.x), MEASURE_REPORT, false},
    {"contact_y", offsetof(measurement, report.contact_force.y), MEASURE_REPORT, false},
    {"contact_z", offsetof(measurement, report.contact_force.z), MEASURE_REPORT, false},
    {"floor_x", offsetof(measurement, report.floor_force.x), MEASURE_REPORT, false},
    {"floor_y", offsetof(measurement, report.floor_force.y), MEASURE_REPORT, false},
    {"floor_z", offsetof(measurement, report.floor_force.z), MEASURE_REPORT, false},
    {"pin_x", offsetof(measurement, pin_force.x), MEASURE_REACTIONS, false},
    {"pin_y", offsetof(measurement, pin_force.y), MEASURE_REACTIONS, false},
    {"pin_z", offsetof(measurement, pin_force.z), MEASURE_REACTIONS, false},
    {"penetration", offsetof(measurement, report.penetration), MEASURE_REPORT, false},
    {"iterations", offsetof(measurement, report.iterations), MEASURE_REPORT, false},
    {"residual", offsetof(measurement, report.residual), MEASURE_REPORT, false},
    {"pin_mx", offsetof(measurement, pin_moment.x), MEASURE_REACTIONS, false},
    {"pin_my", offsetof(measurement, pin_moment.y), MEASURE_REACTIONS, false},
    {"pin_mz", offsetof(measurement, pin_moment.z), MEASURE_REACTIONS, false},
    {"sxx", offsetof(measurement, stress.mean.at[0]), MEASURE_STRESS_TENSOR, false},
    {"syy", offsetof(measurement, stress.mean.at[1]), MEASURE_STRESS_TENSOR, false},
    {"szz", offsetof(measurement, stress.mean.at[2]), MEASURE_STRESS_TENSOR, false},
    {"sxy", offsetof(measurement, stress.mean.at[3]), MEASURE_STRESS_TENSOR, false},
    {"syz", offsetof(measurement, stress.mean.at[4]), MEASURE_STRESS_TENSOR, false},
    {"sxz", offsetof(measurement, stress.mean.at[5]), MEASURE_STRESS_TENSOR, false},
    {"s1", offsetof(measurement, stress.principal.x), MEASURE_STRESS_TENSOR, false},
    {"s2", offsetof(measurement, stress.principal.y), MEASURE_STRESS_TENSOR, false},
    {"s3", offsetof(measurement, stress.principal.z), MEASURE_STRESS_TENSOR, false},
    {"s1_max", offsetof(measurement, stress.most), MEASURE_STRESS_TENSOR | MEASURE_EXTREMES, false},
    {"s3_min", offsetof(measurement, stress.least), MEASURE_STRESS_TENSOR | MEASURE_EXTREMES,
     false},
    {"exx", offsetof(measurement, strain.mean.at[0]), MEASURE_STRAIN_TENSOR, false},
    {"eyy", offsetof(measurement, strain.mean.at[1]), MEASURE_STRAIN_TENSOR, false},
    {"ezz", offsetof(measurement, strain.mean.at[2]), MEASURE_STRAIN_TENSOR, false},
    {"exy", offsetof(measurement, strain.mean.at[3]), MEASURE_STRAIN_TENSOR, false},
    {"eyz", offsetof(measurement, strain.mean.at[4]), MEASURE_STRAIN_TENSOR, false},
    {"exz", offsetof(measurement, strain.mean.at[5]), MEASURE_STRAIN_TENSOR, false},
    {"e1", offsetof(measurement, strain.principal.x), MEASURE_STRAIN_TENSOR, false},
    {"e2", offsetof(measurement, strain.principal.y), MEASURE_STRAIN_TENSOR, false},
    {"e3", offsetof(measurement, strain.principal.z), MEASURE_STRAIN_TENSOR, false},
    {"e1_max", offsetof(measurement, strain.most), MEASURE_STRAIN_TENSOR | MEASURE_EXTREMES, false},
    {"e3_min", offsetof(measurement, strain.least), MEASURE_STRAIN_TENSOR | MEASURE_EXTREMES,
     false},
    {"von_mises", offsetof(measurement, stress.von_mises), MEASURE_STRESS_TENSOR, false},
    {"cavity", offsetof(measurement, cavity_volume), MEASURE_CAVITIES, false},
    {"pressure", offsetof(measurement, cavity_pressure), MEASURE_CAVITIES, false},
    {"load", offsetof(measurement, load), 0, false},
};

static fem_status add_column(column_table *table, const char *name, fem_error *err)
{
    size_t first = 0, end = FEM_COUNT(COLUMNS);
    if (strcmp(name, "all") != 0) {
        FEM_TRY(FEM_CHOOSE(&first, name, COLUMNS, err));
        end = first + 1;
    }
    for (size_t c = first; c < end; c++) {
        FEM_PUSH(table->columns, (uint32_t)c);
        table->groups |= COLUMNS[c].groups;
    }
    return FEM_OK;
}

fem_status table_add_columns(column_table *table, const char *names, fem_error *err)
{
    fem_status status = FEM_OK;
    do {
        size_t length = strcspn(names, ",");
        char *name = fem_format("%.*s", (int)length, names);
        status = add_column(table, name, err);
        free(name);
        names += length;
    } while (status == FEM_OK && *names++ == ',');
    return status;
}

void table_print_header(const column_table *table, FILE *file)
{
    for (size_t i = 0; i < table->columns.count; i++)
        fprintf(file, "%s%s", i ? "\t" : "# ", COLUMNS[table->columns.items[i]].name);
    fputc('\n', file);
}

/* Significant digits: 9, or for a position beyond 100 m enough to resolve 0.1 micrometres. */
static int digits_for(double value, bool is_position)
{
    enum { USUAL = 9, DECIMALS = 7, MOST = 17 };
    if (!is_position || !(fabs(value) >= 100))
        return USUAL;
    return (int)fem_min(floor(log10(fabs(value))) + 1 + DECIMALS, MOST);
}

void table_print_row(const column_table *table, const measurement *values, FILE *file)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        uint32_t c = table->columns.items[i];
        double value = 0;
        memcpy(&value, (const char *)values + COLUMNS[c].offset, sizeof value);
        if (values->lacks_stress &&
            (COLUMNS[c].offset == offsetof(measurement, stress_max) ||
             COLUMNS[c].groups & (MEASURE_STRESS_TENSOR | MEASURE_STRAIN_TENSOR)))
            value = NAN;
        value += 0.0; /* turns -0 into 0 */
        fprintf(file, "%s%.*g", i ? "\t" : "", digits_for(value, COLUMNS[c].is_position), value);
    }
    fputc('\n', file);
}
