/* What every program does around its work: options, input, output, messages and exit status.
 * This folder is the only part of the library that prints or ends the process. */
#ifndef FEM_TOOL_TOOL_H
#define FEM_TOOL_TOOL_H

#include "body/scene.h"
#include "tool/options.h"
#include "tool/output.h"

#define FEM_VERSION "0.2.0"

typedef enum {
    FEM_WRITES_STREAM,    /* through `out` */
    FEM_WRITES_RECORDING, /* the same, growing in FILE.part */
    FEM_WRITES_TEXT,      /* to output.file */
    FEM_WRITES_OWN,       /* the program opens `output_path` itself, with fem_output_open */
} fem_writes;

typedef struct {
    /* Set by the program. */
    const char *name;
    const char *synopsis; /* the operands, such as "[FILE...]" */
    const char *summary;
    const char *example;
    const fem_option *options; /* -o, --help and --version are added */
    fem_writes writes;
    size_t own_operands; /* how many operands it takes that are not streams, such as a model */
    bool reads_stream;   /* from the operands after those (which end at - or a .fem), or stdin */
    bool reads_nothing;  /* its operands are not files, and it leaves stdin alone */

    /* Set by fem_tool_start. */
    fem_operands operands;
    const char *output_path; /* NULL for stdout */
    fem_text history;
    fem_reader in;
    fem_output output;
    fem_writer out;
    fem_error err;
} fem_tool;

/* Parses the options and opens the output. After --help or --version it ends the process. */
fem_status fem_tool_start(fem_tool *tool, int argc, char **argv);

/* The program's own operand number `index`, or NULL. */
const char *fem_tool_operand(const fem_tool *tool, size_t index);

/* Reads the bodies of the input, and refuses a recording: for tools that would outdate its frames.
 * Others call fem_scene_read. */
fem_status fem_tool_read_asset(fem_tool *tool, fem_scene *scene);

/* Writes the scene with this command added to its history. */
fem_status fem_tool_write_scene(fem_tool *tool, fem_scene *scene);

/* A line on stderr, after the program's name. */
void fem_tool_note(const fem_tool *tool, const char *format, ...) FEM_PRINTF(2, 3);

/* The same for each line of the text, which is then empty. */
void fem_tool_print_notes(const fem_tool *tool, fem_text *notes);

/* Ends the stream and publishes the output, or reports the failure, downstream too. Returns the
 * exit status. */
int fem_tool_finish(fem_tool *tool, fem_status status);

#endif
