/* The slowest free vibration of a shell of plates. */
#ifndef FEMASSEMBLE_SHELL_H
#define FEMASSEMBLE_SHELL_H

#include "body/materials.h"

/* Its angular frequency [rad/s], for the heaviest connected piece, by inverse iteration. */
double shell_vibration(const fem_materials *materials, const fem_mesh *mesh);

#endif
