/* Running gnuplot as a child, through pipes alone. */
#ifndef FEMPLOT_GNUPLOT_H
#define FEMPLOT_GNUPLOT_H

#include "base/text.h"

/* Collects what the script draws in `picture`, whose items the caller frees. gnuplot is never left
 * to write a file, because it reports success on a full disk. */
fem_status gnuplot_run(fem_text *picture, const fem_text *script, fem_error *err);

#endif
