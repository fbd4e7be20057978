/* Points and cells as both of VTK's formats store them. */
#ifndef FEM_IMPORT_VOLUME_VTK_CELLS_H
#define FEM_IMPORT_VOLUME_VTK_CELLS_H

#include "import/volume/input.h"

enum { FEM_VTK_STRIP = 6, FEM_VTK_POLYGON = 7 };

typedef FEM_LIST(double) fem_vtk_array;

/* How a number is stored: see fem_lines_binary. */
typedef struct {
    char kind;
    size_t size;
} fem_vtk_number;

/* By its name in either format, which may be NULL. The size is 0 if it is unknown. */
fem_vtk_number fem_vtk_number_type(const char *name);

typedef struct {
    fem_vtk_array connectivity, ends; /* where each cell ends in `connectivity` */
    fem_vtk_array types, fill;        /* for each cell, or empty */
    int type;                         /* of all, without `types` */
} fem_vtk_cells;

/* Labels them from 0. */
void fem_vtk_add_points(fem_elements *elements, const fem_vtk_array *coordinates);

fem_status fem_vtk_add_cells(fem_elements *elements, const fem_vtk_cells *cells,
                             uint64_t first_label, fem_input *in);
void fem_vtk_cells_free(fem_vtk_cells *cells);

#endif
