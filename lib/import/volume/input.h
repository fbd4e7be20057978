/* What the readers of mesh files share: the file with those that it includes, and whole numbers. */
#ifndef FEM_IMPORT_VOLUME_INPUT_H
#define FEM_IMPORT_VOLUME_INPUT_H

#include "base/lines.h"
#include "import/volume/elements.h"

enum { FEM_DEEPEST_INCLUDE = 16 };

typedef struct {
    fem_lines lines;    /* the file that is being read; the caller opens the first */
    const char *path;   /* of the first file, or NULL for stdin */
    const char *assets; /* see import/side_file.h */
    fem_text *notes;
    fem_error *err;
    fem_lines outer[FEM_DEEPEST_INCLUDE]; /* the files that include it */
    size_t depth;
    fem_pool paths; /* of every file that has been included */
} fem_input;

/* Each leaves `elements` resolved. A new format is a reader and a row in volume.c. */
typedef fem_status fem_elements_reader(fem_elements *elements, fem_input *in);
fem_elements_reader fem_read_abaqus, fem_read_gmsh, fem_read_medit, fem_read_tetgen, fem_read_vega,
    fem_read_vtk, fem_read_vtk_xml;

/* Goes on in the file that the current line names. */
fem_status fem_input_include(fem_input *in, const char *name);

/* Opens a file that belongs to the model, if it may read it. Close `lines` even after a failure. */
fem_status fem_input_open_side_file(fem_input *in, fem_lines *lines, const char *path);

/* As fem_lines_next and fem_lines_next_raw, but they return from an included file at its end. */
bool fem_input_next(fem_input *in);
bool fem_input_next_raw(fem_input *in);

/* The next word, on this line or a later one; NULL at the end of the file. */
const char *fem_input_word(fem_input *in);

/* Leaves the rest of the current line unread. */
void fem_input_skip_line(fem_input *in);

/* A count or a label must be a whole number, and not negative. */
fem_status fem_input_to_whole(fem_input *in, uint64_t *whole, double number);
fem_status fem_input_whole(fem_input *in, uint64_t *whole);

/* Fails if the word that follows a list of `count` items is a number. It may be NULL. */
fem_status fem_input_check_end(fem_input *in, const char *word, uint64_t count);

/* fem_elements_resolve, with the file's name in a message. */
fem_status fem_input_resolve(fem_input *in, fem_elements *elements);

void fem_input_close(fem_input *in);

/* In either case. The word may be NULL. */
bool fem_word_is(const char *word, const char *keyword);
bool fem_word_starts(const char *word, const char *prefix);

#define FEM_TETS_ONLY "mesh with tetrahedra only, or export the surface"

#define fem_input_fail(in, ...) fem_lines_fail(&(in)->lines, (in)->err, __VA_ARGS__)

/* The same without a line number. */
#define fem_input_fail_file(in, ...)                                                               \
    (fem_error_set((in)->err, __VA_ARGS__),                                                        \
     fem_fail_within((in)->err, FEM_BAD_INPUT, "%s", (in)->lines.name))

#endif
