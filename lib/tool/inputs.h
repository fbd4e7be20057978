/* The files that this process reads, so that its output can spare them. fem_tool_start notes the
 * operands and stdin, and has fem_read_file note the rest. */
#ifndef FEM_TOOL_INPUTS_H
#define FEM_TOOL_INPUTS_H

#include <stdbool.h>
#include <sys/stat.h>

/* A NULL path, or "-", is stdin. Only regular files count. */
void fem_input_note(const char *path);

/* Lets any output replace this input: for a program that updates a file of its own format. */
void fem_input_forget(const char *path);
void fem_input_forget_all(void);

bool fem_is_input(const struct stat *file);

#endif
