/* The material table as an MTL file with the PBR terms, and the images that it names. */
#ifndef FEMEXPORT_MTL_H
#define FEMEXPORT_MTL_H

#include "job.h"
#include "names.h"

/* `names` are those of the materials, in table order. */
fem_status mtl_write(job *j, const name_table *names, fem_error *err);

#endif
