#include "table.h"

#include "tool/options.h"

#include <string.h>

static const struct {
    const char *name;
    size_t offset;
    unsigned groups;
    bool is_place;
} COLUMNS[] = {
    {"time", offsetof(reading, time), 0, false},
    {"x", offsetof(reading, centre.x), MEASURE_MOTION, true},
    {"y", offsetof(reading, centre.y), MEASURE_MOTION, true},
    {"z", offsetof(reading, centre.z), MEASURE_MOTION, true},
    {"vx", offsetof(reading, velocity.x), MEASURE_MOTION, false},
    {"vy", offsetof(reading, velocity.y), MEASURE_MOTION, false},
    {"vz", offsetof(reading, velocity.z), MEASURE_MOTION, false},
    {"ux", offsetof(reading, displacement.x), MEASURE_DISPLACEMENT, true},
    {"uy", offsetof(reading, displacement.y), MEASURE_DISPLACEMENT, true},
    {"uz", offsetof(reading, displacement.z), MEASURE_DISPLACEMENT, true},
    {"ymin", offsetof(reading, ymin), MEASURE_YMIN, true},
    {"speed_max", offsetof(reading, speed_max), MEASURE_MOTION, false},
    {"kinetic", offsetof(reading, kinetic), MEASURE_MOTION, false},
    {"elastic", offsetof(reading, elastic), MEASURE_STRESS, false},
    {"potential", offsetof(reading, potential), MEASURE_MOTION, false},
    {"energy", offsetof(reading, energy), MEASURE_MOTION | MEASURE_STRESS, false},
    {"px", offsetof(reading, momentum.x), MEASURE_MOTION, false},
    {"py", offsetof(reading, momentum.y), MEASURE_MOTION, false},
    {"pz", offsetof(reading, momentum.z), MEASURE_MOTION, false},
    {"lx", offsetof(reading, angular_momentum.x), MEASURE_MOTION | MEASURE_ANGULAR, false},
    {"ly", offsetof(reading, angular_momentum.y), MEASURE_MOTION | MEASURE_ANGULAR, false},
    {"lz", offsetof(reading, angular_momentum.z), MEASURE_MOTION | MEASURE_ANGULAR, false},
    {"volume", offsetof(reading, volume), MEASURE_VOLUME, false},
    {"mass", offsetof(reading, mass), MEASURE_MOTION, false},
    {"pieces", offsetof(reading, pieces), MEASURE_PIECES, false},
    {"stress_max", offsetof(reading, stress_max), MEASURE_STRESS, false},
    {"plastic_max", offsetof(reading, plastic_max), MEASURE_PLASTIC, false},
    {"contact_x", offsetof(reading, report.contact_force.x), MEASURE_REPORT, false},
    {"contact_y", offsetof(reading, report.contact_force.y), MEASURE_REPORT, false},
    {"contact_z", offsetof(reading, report.contact_force.z), MEASURE_REPORT, false},
    {"floor_x", offsetof(reading, report.floor_force.x), MEASURE_REPORT, false},
    {"floor_y", offsetof(reading, report.floor_force.y), MEASURE_REPORT, false},
    {"floor_z", offsetof(reading, report.floor_force.z), MEASURE_REPORT, false},
    {"pin_x", offsetof(reading, report.pin_force.x), MEASURE_REPORT, false},
    {"pin_y", offsetof(reading, report.pin_force.y), MEASURE_REPORT, false},
    {"pin_z", offsetof(reading, report.pin_force.z), MEASURE_REPORT, false},
    {"penetration", offsetof(reading, report.penetration), MEASURE_REPORT, false},
    {"iterations", offsetof(reading, report.iterations), MEASURE_REPORT, false},
    {"residual", offsetof(reading, report.residual), MEASURE_REPORT, false},
};

static fem_status add_column(table *sheet, const char *name, fem_error *err)
{
    size_t first = 0, end = FEM_COUNT(COLUMNS);
    if (strcmp(name, "all") != 0) {
        FEM_TRY(FEM_CHOOSE(&first, name, COLUMNS, err));
        end = first + 1;
    }
    for (size_t c = first; c < end; c++) {
        FEM_PUSH(sheet->columns, (uint32_t)c);
        sheet->groups |= COLUMNS[c].groups;
    }
    return FEM_OK;
}

fem_status table_add_columns(table *sheet, const char *names, fem_error *err)
{
    fem_status status = FEM_OK;
    do {
        size_t length = strcspn(names, ",");
        char *name = fem_format("%.*s", (int)length, names);
        status = add_column(sheet, name, err);
        free(name);
        names += length;
    } while (status == FEM_OK && *names++ == ',');
    return status;
}

void table_print_header(const table *sheet, FILE *file)
{
    for (size_t i = 0; i < sheet->columns.count; i++)
        fprintf(file, "%s%s", i ? "\t" : "# ", COLUMNS[sheet->columns.items[i]].name);
    fputc('\n', file);
}

/* Nine, and for a place 100 m or more out, as many as it takes to show a tenth of a micrometre. */
static int digits_for(double value, bool is_place)
{
    enum { USUAL = 9, DECIMALS = 7, MOST = 17 };
    if (!is_place || !(fabs(value) >= 100))
        return USUAL;
    return (int)fem_min(floor(log10(fabs(value))) + 1 + DECIMALS, MOST);
}

void table_print_row(const table *sheet, const reading *values, FILE *file)
{
    for (size_t i = 0; i < sheet->columns.count; i++) {
        uint32_t c = sheet->columns.items[i];
        double value = 0;
        memcpy(&value, (const char *)values + COLUMNS[c].offset, sizeof value);
        value += 0.0; /* turns -0 into 0 */
        fprintf(file, "%s%.*g", i ? "\t" : "", digits_for(value, COLUMNS[c].is_place), value);
    }
    fputc('\n', file);
}
