/* The text of --control, as commands (formats/control.md). */
#ifndef FEMSTEP_CONTROL_COMMANDS_H
#define FEMSTEP_CONTROL_COMMANDS_H

#include "base/lines.h"
#include "base/vec.h"

typedef enum {
    FEM_STEP,
    FEM_GRAB,
    FEM_DRAG,
    FEM_RELEASE,
    FEM_THROW,
    FEM_MOVE,
    FEM_ADD,
    FEM_IMPULSE,
    FEM_QUIT,
} fem_verb;

typedef struct {
    fem_verb verb;
    size_t frames;       /* step */
    uint32_t body, node; /* the latter for grab */
    fem_vec3 point;      /* [m] */
    union {
        fem_vec3 velocity; /* throw and add [m/s] */
        fem_vec3 rotation; /* move: axis times angle [degrees] */
        fem_vec3 impulse;  /* [N s] */
    };
} fem_command;

/* Reads the current line of `lines`. */
fem_status fem_command_parse(fem_command *command, fem_lines *lines, fem_error *err);

/* A file or pipe of commands. Starts as {0}. */
typedef struct {
    fem_lines lines; /* the whole lines that have arrived */
    fem_text rest;   /* what has arrived after them */
    int descriptor;
    bool open, owned; /* more may arrive on it; it is ours to close */
} fem_commands;

/* "-" is stdin. A named pipe need not have a writer yet. */
fem_status fem_commands_open(fem_commands *source, const char *path, fem_error *err);

/* Waits for the next command. The end of the input, or an interrupt, gives FEM_QUIT. */
fem_status fem_commands_next(fem_commands *source, fem_command *command, fem_error *err);
void fem_commands_close(fem_commands *source);

#endif
