/* The OBJ that goes with a point cache. */
#ifndef FEMEXPORT_OBJ_H
#define FEMEXPORT_OBJ_H

#include "job.h"
#include "reel.h"

/* Writes STEM.obj with its materials: the first frame as one object, whose vertices are the places
 * of all subjects in order. */
fem_status obj_write_base(job *j, const reel *r, fem_error *err);

#endif
