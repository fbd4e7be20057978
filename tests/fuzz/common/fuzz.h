/* What the fuzz targets share. A target is tests/fuzz/PROGRAM/NAME.c, which sees the parts of that
 * program, and its corpus is the folder NAME beside it. Targets run from the top of the tree. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The main function of PROGRAM. */
int fuzz_program(int argc, char **argv);

/* Aborts unless a failure has a message. `err` must have started as {0}. */
void fuzz_expect_message(fem_status status, const fem_error *err);

/* Writes a file in the scratch folder, and returns its path; free() that. */
char *fuzz_write(const char *name, const void *data, size_t size);

/* Splits the input at its first form feed: returns the size of what comes before. */
size_t fuzz_split(const uint8_t *data, size_t size, const uint8_t **rest, size_t *rest_size);

/* Writes a stream as `fuzz_write` does, with its checksums mended and nothing marked as derived,
 * so that changes reach the decoders. */
char *fuzz_write_stream(const uint8_t *data, size_t size);

/* Runs the program on a small solid, in the scratch folder. The input is its arguments, apart by
 * white space, then a form feed and the contents of the file `f`. */
void fuzz_command(const uint8_t *data, size_t size);

#endif
