/* The options of the programs that make a body from a model file. */
#ifndef FEM_IMPORT_SOURCE_H
#define FEM_IMPORT_SOURCE_H

#include "import/model.h"
#include "tool/tool.h"

typedef struct {
    const char *name, *assets, *node;
    double scale, unit; /* each multiplies the file's numbers */
    double size;        /* or 0: the longest side to fit it to [m] */
    bool z_up, split;
    bool sized; /* the user has said how big the model is */
} fem_source;

#define FEM_DEFAULT_SOURCE ((fem_source){.scale = 1, .unit = 1})

fem_option_parser fem_option_body_name, fem_option_unit, fem_option_up;

#define FEM_ASSETS_OPTION(folder)                                                                  \
    {                                                                                              \
        "assets", "DIR", "a further folder that a model may take files from", fem_option_text,     \
            .target = &(folder)                                                                    \
    }

#define FEM_SOURCE_OPTIONS(source)                                                                 \
    {"name", "NAME", "the body's name [the file's]", fem_option_body_name,                         \
     .target = &(source).name},                                                                    \
        FEM_ASSETS_OPTION((source).assets),                                                        \
        {"scale",                                                                                  \
         "S",                                                                                      \
         "multiply the model's size [1]",                                                          \
         fem_option_positive,                                                                      \
         .target = &(source).scale,                                                                \
         .given = &(source).sized},                                                                \
        {"size",                                                                                   \
         "METRES",                                                                                 \
         "scale it to this longest side",                                                          \
         fem_option_positive,                                                                      \
         .target = &(source).size,                                                                 \
         .given = &(source).sized},                                                                \
        {"node", "NAME", "take only this node of the file, and those below it", fem_option_text,   \
         .target = &(source).node},                                                                \
        {"units",                                                                                  \
         "UNIT",                                                                                   \
         "of the file: m, cm, mm, um, km, in or ft [m]",                                           \
         fem_option_unit,                                                                          \
         .target = &(source).unit,                                                                 \
         .given = &(source).sized},                                                                \
    {                                                                                              \
        "up", "AXIS", "the file's up axis: y or z [y]", fem_option_up, .target = &(source).z_up    \
    }

#define FEM_SPLIT_OPTION(source)                                                                   \
    {                                                                                              \
        "split", NULL, "make a body of each node", fem_option_flag, .target = &(source).split      \
    }

/* The name given, or else the file's without its extension, or else `otherwise`; free() it. */
char *fem_source_name(const fem_source *source, const char *path, const char *otherwise);

/* Takes the bounds after scaling. Refuses a size that cannot be simulated, and notes one that
 * suggests the wrong unit. */
fem_status fem_source_check_size(const fem_source *source, fem_aabb bounds, fem_text *notes,
                                 fem_error *err);

/* Scales and turns the model as asked, but for what its file has already settled. */
void fem_source_convert(const fem_source *source, fem_model *model);

/* The same for the nodes asked for, and checks its size. It turns `size` into `scale`. */
fem_status fem_source_apply(fem_source *source, fem_model *model, fem_error *err);

/* Makes a body of a model, under any name. */
typedef fem_status fem_body_maker(fem_body *body, fem_model *model, void *context, fem_error *err);

/* Writes the scene of one body, or of one for each part if `split`. Prints the models' notes. */
fem_status fem_source_write_bodies(fem_tool *tool, const fem_source *source, fem_model *model,
                                   fem_body_maker *make, void *context);

/* Gives a body that has its mesh the model's clips, if there are any. */
void fem_source_put_animation(fem_body *body, const fem_model *model);

/* Adds a note that lists the clips, if there are any, and says that `player` plays one. */
void fem_source_note_clips(fem_model *model, const char *player);

#endif
