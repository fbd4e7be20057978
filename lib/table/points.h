/* Tables of coordinates [m]. */
#ifndef FEM_TABLE_POINTS_H
#define FEM_TABLE_POINTS_H

#include "base/text.h"

typedef FEM_LIST(double) fem_coordinates;

/* Appends a number for each letter of `names`, such as "xyz", from every row of the file. A header
 * says which columns those are; without one they come first, and only notes may follow. No number
 * may be larger than `limit`. */
fem_status fem_coordinates_read(fem_coordinates *numbers, const char *path, const char *names,
                                double limit, fem_error *err);

#endif
