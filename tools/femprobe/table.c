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
    {"pin_x", offsetof(measurement, report.pin_force.x), MEASURE_REPORT, false},
    {"pin_y", offsetof(measurement, report.pin_force.y), MEASURE_REPORT, false},
    {"pin_z", offsetof(measurement, report.pin_force.z), MEASURE_REPORT, false},
    {"penetration", offsetof(measurement, report.penetration), MEASURE_REPORT, false},
    {"iterations", offsetof(measurement, report.iterations), MEASURE_REPORT, false},
    {"residual", offsetof(measurement, report.residual), MEASURE_REPORT, false},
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
        value += 0.0; /* turns -0 into 0 */
        fprintf(file, "%s%.*g", i ? "\t" : "", digits_for(value, COLUMNS[c].is_position), value);
    }
    fputc('\n', file);
}
