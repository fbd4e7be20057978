/* The formats. A new one is a file in this folder and a row in formats.c. */
#ifndef FEMEXPORT_FORMATS_H
#define FEMEXPORT_FORMATS_H

#include "collapse.h"
#include "job.h"

/* Reads the frames it needs from the job's selection, and writes the job's files. */
typedef fem_status format_writer(job *j, fem_error *err);

typedef struct {
    const char *name; /* and extension */
    format_writer *write;
    bool drawn; /* it holds the render mesh, not the elements */
} export_format;

/* The format of that name if there is one; else the one that the output ends in; else, for a pipe
 * or a device, GLB. */
fem_status format_choose(const export_format **format, const char *name, const output_set *files,
                         fem_error *err);

format_writer glb_write, pc2_write, mdd_write, obj_write, ply_write, usd_write, vat_write;
format_writer pvd_write, vtu_write, node_write, msh_write, matrix_write, inp_write;

/* Writes STEM.obj with its materials: the first frame as one object, whose vertices are the points
 * of all tracks in order, with nothing collapsed. */
fem_status obj_write_base(job *j, const collapsing_track *tracks, fem_error *err);

#endif
