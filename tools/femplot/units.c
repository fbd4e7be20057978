#include "units.h"

#include "base/memory.h"

#include <string.h>

static const struct {
    const char *columns[14];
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
    {{"pin_mx", "pin_my", "pin_mz"}, {"moment", "N m"}},
    {{"pressure"}, {"pressure", "Pa"}},
    {{"hz"}, {"frequency", "Hz"}},
    {{"volume", "cavity"}, {"volume", "m\u00b3"}},
    {{"mass"}, {"mass", "kg"}},
    {{"penetration"}, {"penetration", "m"}},
    {{"stress_max", "von_mises", "sxx", "syy", "szz", "sxy", "syz", "sxz", "s1", "s2", "s3",
      "s1_max", "s3_min"},
     {"stress", "Pa"}},
    {{"exx", "eyy", "ezz", "exy", "eyz", "exz", "e1", "e2", "e3", "e1_max", "e3_min"},
     {"strain", "m/m"}},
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
