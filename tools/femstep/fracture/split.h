/* From faces that open to a change of connectivity. */
#ifndef FEMSTEP_FRACTURE_SPLIT_H
#define FEMSTEP_FRACTURE_SPLIT_H

#include "fracture/fabric.h"

/* Encodes the SPLT chunk that opens these marked faces of body number `body`. Each set of tets that
 * is no longer joined through faces round a node gets a copy of that node. */
void fem_split_encode(fem_chunk *chunk, const fem_fabric *fabric, const fem_body_state *actor,
                      uint32_t body, const fem_indices *faces);

#endif
