/* The ways to fill a solid with tetrahedra. A new one is a folder and a row in main.c. */
#ifndef MESH2TET_METHOD_H
#define MESH2TET_METHOD_H

#include "body/collision_mesh.h"
#include "import/repair/repair.h"
#include "import/volume/tets.h"

typedef struct {
    const fem_repaired_surface *solid;
    size_t res;      /* cells along the longest side, or 0 to aim at `tets` */
    size_t tets;     /* wanted */
    bool tets_given; /* the user chose `tets`, so come as near as possible */
    fem_text *notes; /* lines for the user */
    fem_pool *pool;  /* takes the arrays of the result */
} mesh_job;

typedef fem_status mesh_method(fem_mesh *mesh, fem_collision_mesh *collision_mesh,
                               const mesh_job *job, fem_error *err);
mesh_method mesh_by_voxels, mesh_by_tetgen;

#define TETS_SLACK 0.15 /* the share by which a count may miss `tets` without a note */

/* The relative error of a count. */
static inline double tets_miss(size_t count, size_t wanted)
{
    return fabs((double)count / (double)wanted - 1);
}

#endif
