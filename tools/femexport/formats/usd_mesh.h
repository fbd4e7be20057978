/* The attributes of a USD mesh, as text. */
#ifndef FEMEXPORT_USD_MESH_H
#define FEMEXPORT_USD_MESH_H

#include "job.h"
#include "names.h"

typedef struct {
    job *job;
    sink *out;
    const name_table *material_names;
    const uint32_t *materials; /* table index of each of the mesh's materials */
    int decimals;              /* of a position; or USD_FLOAT */
} usd_mesh_writer;

enum { USD_FLOAT = -1 }; /* all the digits that tell floats apart */

/* Writes (A,B,...) with that many decimals less any trailing zeros, and leaves in `values` what a
 * reader will find. */
void usd_write_tuple(sink *out, double *values, size_t count, int decimals);
double usd_write_number(sink *out, double value, int decimals);

/* A value of `width` floats, up to 3, for each vertex; they lie `stride` floats apart. */
typedef struct {
    const char *type, *name;
    const float *rows;
    size_t width, stride;
    int decimals;
} usd_primvar;

void usd_write_primvar(sink *out, const export_mesh *mesh, bool quads, const usd_primvar *primvar);

/* Its faces, primvars and material bindings. */
void usd_write_topology(const usd_mesh_writer *w, const export_mesh *mesh);

/* An array of points, and a track's points, normals and extent sampled from frame `first` on. They
 * return the largest distance of a written point from the true one. */
double usd_write_points(const usd_mesh_writer *w, const fem_vec3 *points, size_t count);
double usd_write_samples(const usd_mesh_writer *w, const cache_track *track, size_t first);

void usd_write_normals(const usd_mesh_writer *w, const export_mesh *mesh, float (*normals)[3]);

#endif
