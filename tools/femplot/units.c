#include "units.h"

#include "base/memory.h"

#include <string.h>

static const struct {
    const char *columns[10];
    column_meaning meaning;
} MEANINGS[] = {
    {{"time"}, {"time", "s"}},
    {{"x", "y", "z", "ymin"}, {"position", "m"}},
    {{"ux", "uy", "uz"}, {"displacement", "m"}},
    {{"vx", "vy", "vz", "speed_max"}, {"velocity", "m/s"}},
    {{"kinetic", "elastic", "potential", "energy"}, {"energy", "J"}},
    {{"px", "py", "pz"}, {"momentum", "kg m/s"}},
    {{"lx", "ly", "lz"}, {"angular momentum", "kg m\u00b2/s"}},
    {{"contact_x", "contact_y", "contact_z", "floor_x", "floor_y", "floor_z", "pin_x", "pin_y",
      "pin_z"},
     {"force", "N"}},
    {{"volume"}, {"volume", "m\u00b3"}},
    {{"mass"}, {"mass", "kg"}},
    {{"penetration"}, {"penetration", "m"}},
    {{"stress_max"}, {"stress", "Pa"}},
    {{"plastic_max"}, {"plastic strain", "m/m"}},
};

column_meaning meaning_of(const char *column)
{
    for (size_t m = 0; m < FEM_COUNT(MEANINGS); m++)
        for (const char *const *name = MEANINGS[m].columns; *name; name++)
            if (strcmp(*name, column) == 0)
                return MEANINGS[m].meaning;
    return (column_meaning){column, NULL};
}
