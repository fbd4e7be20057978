/* The inside of a fempipe_world.
 *
 * All that a step depends on lies in one tracked heap, so a saved state is an image of that heap.
 * The world keeps its latest image, and a journal of the calls that have changed it since. A call
 * that runs out of memory is abandoned where it stands. The next one restores the image and replays
 * the journal, which gives the same bytes, as the simulator is deterministic. */
#ifndef FEMSTEP_LIBRARY_HANDLE_H
#define FEMSTEP_LIBRARY_HANDLE_H

#include "library/asset.h"
#include "recorder.h"

typedef enum { FEM_TARGET_STILL, FEM_TARGET_SET, FEM_TARGET_REACHED } fem_target_stage;

/* A slot's place is the simulator's id. Its serial is 0 while it is free. */
typedef struct {
    uint32_t serial;
    fempipe_asset *asset;
    uint32_t part;           /* which of that asset's bodies */
    fem_placement placement; /* as it was added */
    bool moved;              /* from the asset's placement */
    fempipe_joint_id rope;   /* that it draws */
    fem_target_stage stage;
    fem_mat3 target_rotation;
    fem_vec3 target_position;
} fem_body_slot;

typedef struct {
    uint32_t serial;
    bool has_target; /* its second end is a point of the world that the host may move */
    fem_target_stage stage;
    fem_vec3 position, target;
} fem_joint_slot;

/* What an image restores. */
typedef struct {
    sim_world *sim;
    size_t frame;
    FEM_LIST(fem_body_slot) bodies;
    FEM_LIST(fem_joint_slot) joints;
    FEM_LIST(fempipe_event) events;
    uint32_t budgets_spent, deep_steps, stalled_steps;
} fem_contents;

/* A call that changes a world, with its arguments. */
typedef struct fem_change fem_change;
struct fem_change {
    /* It may fail for its arguments only before it has changed anything. */
    fempipe_status (*apply)(fempipe_world *world, const fem_change *change);
    void *result;         /* NULL in a replay */
    fempipe_asset *asset; /* which the journal holds */
    uint32_t serial;      /* for the ids that it makes */
    union {
        fempipe_placement_def placement;
        fempipe_joint_def joint_def;
        sim_blast blast;
        struct {
            fempipe_point point;
            fempipe_joint_id joint;
            fem_vec3 vector;
            fem_mat3 rotation;
        };
    };
};

struct fempipe_state {
    fempipe_world *world;
    fempipe_state *previous, *next;
    size_t holders; /* the host, and the world while this is its base */
    fem_heap_image *image;
    size_t recorded_frames;   /* at the time, */
    uint64_t last_frame_mark; /* and that of the last of them */
    size_t asset_count;
    fempipe_asset *assets[]; /* by slot */
};

/* The world as the scene that femstep's recorder takes. */
typedef struct {
    fem_scene scene;
    fem_simulation simulation;
    fem_recorder recorder;
    uint64_t drawn_revision;
} fem_mirror;

struct fempipe_world {
    fem_tracked_heap heap;        /* the contents */
    fem_tracked_heap own_heap;    /* the journal and the recording, which outlast a restore */
    fem_tracked_heap view_heap;   /* the views, which are made again at need, */
    fem_tracked_heap mirror_heap; /* as is the mirror */
    sim_settings settings;
    fem_run run;
    fem_threads threads;
    const fem_threads *pool; /* or NULL */
    fem_contents *contents;

    fempipe_state *states, *base;
    FEM_LIST(fem_change) journal;
    double journal_seconds; /* that its calls took */
    bool damaged;           /* the contents must be made again before they are read */
    uint32_t serial;        /* the last that was given */

    uint64_t revision; /* grows when anything moves */
    uint64_t epoch;    /* grows when the contents are restored */
    FEM_LIST(struct fem_body_cache) views;
    fem_mirror *mirror;
    struct fem_spool *spool; /* NULL unless it is recording */
};

/* journal.c */
fempipe_status fem_world_change(fempipe_world *world, fem_change change);
/* Repairs the world if need be, and does `work`, which changes nothing, on the views' heap. */
fempipe_status fem_world_read(fempipe_world *world, fempipe_status (*work)(void *data), void *data);
/* Makes the present contents the base, and empties the journal. */
fempipe_status fem_world_rebase(fempipe_world *world);
void fem_world_free_states(fempipe_world *world);

/* bodies.c: each fails unless the id is current. */
fempipe_status fem_world_check_body(const fempipe_world *world, fempipe_body_id body);
fempipe_status fem_world_check_point(const fempipe_world *world, const fempipe_point *given,
                                     sim_point *point);

/* joint_calls.c */
bool fem_world_has_joint(const fempipe_world *world, fempipe_joint_id joint);
/* Frees the slots of joints that have gone, and gives new ones this serial. */
void fem_world_list_joints(fempipe_world *world, uint32_t serial);

/* mirror.c */
fempipe_status fem_world_mirror(fempipe_world *world, fem_mirror **mirror);
/* Whenever a body or a joint has come or gone. */
void fem_world_drop_mirror(fempipe_world *world);

/* FEM_NONE gives none. */
static inline fempipe_body_id fem_world_body_id(const fempipe_world *world, sim_body_id body)
{
    return body == FEM_NONE ? (fempipe_body_id){0}
                            : (fempipe_body_id){body, world->contents->bodies.items[body].serial};
}

static inline double fem_world_time(const fempipe_world *world)
{
    return (double)world->contents->frame / world->run.fps;
}

static inline const fem_body *fem_slot_body(const fem_body_slot *slot)
{
    return &slot->asset->scene.bodies.items[slot->part];
}

#endif
