/* A binary array of VTK's XML files: a header of sizes and then the data, which may be in blocks
 * compressed by zlib, and may all be in base64. */
#ifndef FEM_IMPORT_VOLUME_VTK_BINARY_H
#define FEM_IMPORT_VOLUME_VTK_BINARY_H

#include "import/volume/vtk_cells.h"

typedef struct {
    size_t header_size; /* the bytes of each number in a header: 4 or 8 */
    bool big_endian, compressed, base64;
} fem_vtk_encoding;

/* Reads the array at the start of `bytes`, which must hold exactly `count` numbers. */
fem_status fem_vtk_decode(fem_vtk_array *array, size_t count, fem_vtk_number type,
                          const char *bytes, size_t size, fem_vtk_encoding encoding,
                          fem_error *err);

#endif
