#include "hud/panels.h"

#include "base/vec.h"

#include <stdio.h>
#include <string.h>

label label_quantity(double value, double scale, const char *unit)
{
    static const char *const prefixes[] = {"p", "n", "\xC2\xB5", "m", "", "k", "M", "G", "T"};
    enum { PLAIN = 4 };
    label made;
    if (strcmp(unit, "%") == 0) {
        snprintf(made.text, sizeof made.text, "%.4g %%", 100 * value);
        return made;
    }
    /* What would round up to 1000 takes the next prefix. */
    double thousands = fabs(scale) > 0 ? floor(log10(fabs(scale) * 1.0005) / 3) : 0;
    thousands = fem_clamp(thousands, -PLAIN, PLAIN);
    snprintf(made.text, sizeof made.text, "%.3g %s%s", value / pow(1000, thousands),
             prefixes[PLAIN + (int)thousands], unit);
    return made;
}

label label_time(double seconds, double fps)
{
    label made;
    snprintf(made.text, sizeof made.text, "%.*f s", (int)fem_clamp(ceil(log10(fps)), 2, 9),
             seconds);
    return made;
}
