/* The parsed options. */
#ifndef FEMPLACE_REQUEST_H
#define FEMPLACE_REQUEST_H

#include "body/placement.h"
#include "body/region.h"
#include "colour.h"
#include "path.h"

typedef enum {
    ACTION_PIN,
    ACTION_FORCE,
    ACTION_MOVE,
    ACTION_GLUE,
    ACTION_PRESSURE,
    ACTION_LOAD,
    ACTION_FOLLOW,
    ACTION_JOINT
} action_kind;

enum { NAME_SIZE = sizeof *((fem_placement *)0)->glue_bodies };

/* Its shape is in the world. Glue has only the force at which it breaks, and a bone. */
typedef struct {
    fem_joint_kind kind;
    fem_joint_shape shape;
    fem_joint_law law;
    char bone[FEM_NAME_SIZE];
} joint_request;

/* A boundary condition or a load on a region. */
typedef struct {
    action_kind kind;
    const char *option, *text; /* its name and value */
    fem_region region;
    bool in_cavities; /* a pressure acts only on the cavities that lie wholly in its region */
    union {
        uint32_t fixed_axes; /* axes, and FEM_FIXED_ROTATION */
        fem_vec3 force;
        fem_pressure_load pressure;
        fem_prescribed_motion move; /* with no pivot yet */
        fem_timed_load load;        /* with no point yet */
        double frequency;           /* of a follow */
    };
    char other[NAME_SIZE]; /* a body, or a clip */
    joint_request joint;
    path_source path; /* of a move, if it has a file */
    fem_vec3 pivot;   /* in the world */
    bool has_pivot;
} action;

typedef FEM_LIST(action) actions;

typedef struct {
    fem_mat3 rotation;
    fem_vec3 translation, velocity, spin;
    fem_vec3 stretch;
    bool has_stretch, scramble;
    size_t seed;
    double friction, restitution, start, wake;
    bool has_friction, has_restitution, has_start, has_wake, on_floor;
    const char *instances; /* a table, or NULL */
    body_colour colour;
    actions actions;
    const char *name, *only; /* the new name, and the name of the bodies to change; or NULL */
    fem_text *notes;         /* lines for stderr */
} place_request;

fem_option_parser option_sum;     /* adds to a fem_vec3 */
fem_option_parser option_rotate;  /* composes with a fem_mat3 */
fem_option_parser option_stretch; /* multiplies a fem_vec3 */
fem_option_parser option_name;    /* const char * */

/* These add to an `actions`. */
fem_option_parser option_gas;
fem_option_parser option_pin, option_force, option_move, option_turn, option_glue, option_pressure;

/* What the parsers share. Numbers are at most so large that their squares stay finite. */
bool parse_numbers(double *numbers, size_t count, const char *text, size_t length);
fem_status wrong_form(const fem_option *option, fem_error *err);
fem_status check_name(size_t length, fem_error *err);
action *push_action(const fem_option *option, action_kind kind, const char *text);

void place_request_free(place_request *request);

#endif
