/* A lattice as plain text; the man page gives the form. */
#ifndef FEMWARP_LATTICE_FILE_H
#define FEMWARP_LATTICE_FILE_H

#include "base/status.h"
#include "lattice/lattice.h"

#include <stdio.h>

/* Leaves the lattice indexed and settled. Free it even after a failure. */
fem_status lattice_read(lattice *l, const char *path, fem_error *err);

void lattice_write(const lattice *l, FILE *file);

#endif
