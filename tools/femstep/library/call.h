/* What every call of fempipe_sim.h does: check its arguments, guard its work and keep its error. */
#ifndef FEMSTEP_LIBRARY_CALL_H
#define FEMSTEP_LIBRARY_CALL_H

#include "base/context.h"
#include "base/status.h"
#include "base/tracked_heap.h"
#include "base/vec.h"
#include "library/fempipe_sim.h"

#define FEM_FARTHEST 1e9 /* of a coordinate [m] */
#define FEM_FASTEST 1e4  /* of a velocity [m/s] or a spin [rad/s] */
#define FEM_STRONGEST 1e15

/* What fempipe_last_error shows. */
fem_error *fem_api_error(void);

#define fem_api_fail(status, ...)                                                                  \
    (fem_error_set(fem_api_error(), __VA_ARGS__), (fempipe_status)(status))

#define FEM_API_TRY(call)                                                                          \
    do {                                                                                           \
        fempipe_status tried_ = (call);                                                            \
        if (tried_ != FEMPIPE_OK)                                                                  \
            return tried_;                                                                         \
    } while (0)

#define FEM_API_REQUIRE(condition, ...)                                                            \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return fem_api_fail(FEMPIPE_BAD_ARGUMENT, __VA_ARGS__);                                \
    } while (0)

#define FEM_API_NEEDS(pointer) FEM_API_REQUIRE(pointer, "%s is NULL", #pointer)

/* For a status whose message is in fem_api_error(). */
fempipe_status fem_api_status(fem_status status);

fempipe_status fem_api_vector(fem_vec3 *vector, const double given[3], double limit,
                              const char *name);
fempipe_status fem_api_rotation(fem_mat3 *rotation, const double given[4]);
fempipe_status fem_api_allocator(fem_allocator *allocator, const fempipe_host *host);

static inline void fem_api_put(double to[3], fem_vec3 vector)
{
    for (int i = 0; i < 3; i++)
        to[i] = vector.at[i];
}

/* Until the end of the enclosing block, base/memory.h draws on this tracked heap. */
#define FEM_ENTER_HEAP(heap)                                                                       \
    fem_arena arena_ = {.host = fem_tracked_allocator(heap)};                                      \
    FEM_ENTER(&arena_)

/* Does `work` with memory from `heap`, and abandons it if that runs out. */
fempipe_status fem_api_guard(fem_tracked_heap *heap, fempipe_status (*work)(void *data),
                             void *data);

/* Zeroed memory for a handle, which holds heaps and so cannot lie in one. NULL if there is none. */
void *fem_api_handle_new(const fem_allocator *host, size_t size);
void fem_api_handle_free(fem_allocator host, void *handle);

#define FEM_API_NO_MEMORY fem_api_fail(FEMPIPE_OUT_OF_MEMORY, "out of memory")

#endif
