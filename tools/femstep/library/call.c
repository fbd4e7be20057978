#include "library/call.h"

#include "base/rotation.h"

#include <stdlib.h>
#include <string.h>

static _Thread_local fem_error last_error;

fem_error *fem_api_error(void)
{
    return &last_error;
}

const char *fempipe_last_error(void)
{
    return last_error.message;
}

fempipe_status fem_api_status(fem_status status)
{
    static const fempipe_status STATUSES[] = {[FEM_OK] = FEMPIPE_OK,
                                              [FEM_BAD_INPUT] = FEMPIPE_BAD_ASSET,
                                              [FEM_USAGE] = FEMPIPE_BAD_ASSET,
                                              [FEM_SYSTEM] = FEMPIPE_IO_ERROR,
                                              [FEM_NUMERICAL] = FEMPIPE_NO_SOLUTION};
    return STATUSES[status];
}

fempipe_status fem_api_vector(fem_vec3 *vector, const double given[3], double limit,
                              const char *name)
{
    FEM_API_REQUIRE(given, "%s is NULL", name);
    for (int i = 0; i < 3; i++)
        FEM_API_REQUIRE(isfinite(given[i]) && fabs(given[i]) <= limit,
                        "%s has %g, expected a number from %g to %g", name, given[i], -limit,
                        limit);
    *vector = fem_vec(given[0], given[1], given[2]);
    return FEMPIPE_OK;
}

fempipe_status fem_api_rotation(fem_mat3 *rotation, const double given[4])
{
    FEM_API_REQUIRE(given, "the rotation is NULL");
    double length = hypot(hypot(given[0], given[1]), hypot(given[2], given[3])), unit[4];
    FEM_API_REQUIRE(fabs(length - 1) < 0.01,
                    "the rotation has length %g, expected a unit quaternion x, y, z, w", length);
    for (int i = 0; i < 4; i++)
        unit[i] = given[i] / length;
    *rotation = fem_rotation_from_quaternion(unit);
    return FEMPIPE_OK;
}

fempipe_status fem_api_allocator(fem_allocator *allocator, const fempipe_host *host)
{
    FEM_API_REQUIRE(!host || !host->allocate == !host->release,
                    "the host must give both allocate and release, or neither");
    *allocator =
        host ? (fem_allocator){host->allocate, host->release, host->user} : (fem_allocator){0};
    return FEMPIPE_OK;
}

typedef struct {
    fempipe_status (*work)(void *data);
    void *data;
    fempipe_status status;
} attempt;

static void run(void *data)
{
    attempt *own = data;
    own->status = own->work(own->data);
}

fempipe_status fem_api_guard(fem_tracked_heap *heap, fempipe_status (*work)(void *data), void *data)
{
    FEM_ENTER_HEAP(heap);
    attempt own = {work, data, FEMPIPE_OK};
    return fem_context_try(run, &own) ? own.status : FEM_API_NO_MEMORY;
}

void *fem_api_handle_new(const fem_allocator *host, size_t size)
{
    void *handle = host->allocate ? host->allocate(host->user, size) : malloc(size);
    return handle ? memset(handle, 0, size) : NULL;
}

void fem_api_handle_free(fem_allocator host, void *handle)
{
    if (host.release)
        host.release(host.user, handle);
    else
        free(handle);
}
