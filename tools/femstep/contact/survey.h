/* A look at where some pieces touch: their shapes for the collision code, and its touches as
 * contacts on their nodes. */
#ifndef FEMSTEP_CONTACT_SURVEY_H
#define FEMSTEP_CONTACT_SURVEY_H

#include "contact/joints.h"
#include "world/settings.h"

/* Tells a piece from any that has replaced it. All 0 for the floor. */
typedef struct {
    uint64_t id, exposed_at;
    bool solid, awake;
} fem_stamp;

typedef struct {
    /* Set by the caller. */
    const fem_settings *settings;
    const fem_joints *joints;
    fem_collision *collision;
    fem_team *team;
    double step;
    double elapsed; /* since the motion of driven pieces was set [s] */

    size_t shape_count;
    fem_shape *shapes;
    fem_piece **pieces; /* of each shape; NULL for the floor */
    fem_stamp *stamps;
    fem_touches touches;
    fem_pool pool;
} fem_survey;

/* Takes the pieces' shapes as they are now, and finds their touches. */
void fem_survey_take(fem_survey *survey, fem_piece *const *pieces, size_t count);

/* The same again, when pieces have broken, thawed or woken but none has moved. Only the pairs that
 * have changed are tested. */
void fem_survey_update(fem_survey *survey, fem_piece *const *pieces, size_t count);

/* After the step: looks again along the paths that the pieces really took. If one ran into
 * something that it was not expected to come near, adds those touches and returns true. */
bool fem_survey_review(fem_survey *survey);

/* The touches, and the joints of the pieces that are awake. The pieces must be as they were when
 * the survey was taken. */
void fem_survey_contacts(const fem_survey *survey, fem_contacts *contacts);
void fem_survey_free(fem_survey *survey);

#endif
