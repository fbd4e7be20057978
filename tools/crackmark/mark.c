#include "mark.h"

#include "cells.h"
#include "crack_list.h"
#include "report.h"

static fem_status check_face_counts(const crack_list *list, const size_t *face_counts,
                                    const mark_request *request, const mark_target *target,
                                    fem_error *err)
{
    for (size_t w = 0; w < request->specs.count; w++) {
        const pattern_spec *spec = &request->specs.items[w];
        size_t count = 0;
        for (size_t i = 0; i < list->specs.count; i++)
            count += list->specs.items[i] == w ? face_counts[list->earlier_count + i] : 0;
        if (count > 0 && list->cracks.face_count > 0)
            continue;
        fem_error_set(err,
                      "--%s%s%.200s marks nothing. It must pass through the body%s, with at least "
                      "%.0f tets on each side",
                      spec->kind->name, spec->text[0] ? " " : "", spec->text,
                      spec->modified & HAS_WITHIN  ? " inside --within"
                      : request->unbreakable.count ? " outside --unbreakable"
                                                   : "",
                      ceil(MIN_CELL_TETS / target_tet_worth(target)));
        return target_fail_missed(target, err);
    }
    if (list->cracks.face_count > 0)
        return FEM_OK;
    fem_error_set(err, "--unbreakable leaves nothing that can break");
    return target_fail_missed(target, err);
}

static fem_status mark_list(crack_list *list, fem_pool *pool, const mark_request *request,
                            const mark_target *target, fem_error *err)
{
    fem_cracks *cracks = &list->cracks;
    size_t *face_counts = FEM_TAKE(pool, size_t, cracks->crack_count);
    if (cracks->crack_count == 0)
        return check_face_counts(list, face_counts, request, target, err);
    fem_point_locator locator = fem_point_locator_start(&target->mesh, &target->collision_mesh);
    fem_prefracture shards = collision_mesh_cut(target, cracks, &locator);
    cell_set cells = cells_find(target, &shards, cracks);
    mark_faces(cracks, face_counts, pool, target, &cells);
    fem_status status = check_face_counts(list, face_counts, request, target, err);
    if (status == FEM_OK)
        collision_mesh_finish(cracks, pool, &shards, target, &locator);
    cells_free(&cells);
    fem_prefracture_free(&shards);
    fem_point_locator_free(&locator);
    return status;
}

fem_status mark_solid(fem_body *body, const mark_request *request, fem_text *report, fem_error *err)
{
    mark_target target = {0};
    crack_list list = {0};
    fem_pool pool = {0};
    fem_status status = target_open(&target, body, err);
    strength_field strength;
    if (status == FEM_OK)
        status = mark_request_check(request, body, &target, err);
    if (status == FEM_OK)
        status = strength_update(&strength, body, &target, &request->strength, err);
    if (status == FEM_OK)
        status = crack_list_open(&list, body, &target, err);
    if (status == FEM_OK)
        status = crack_list_add(&list, request, &target, err);
    if (status == FEM_OK)
        status = mark_list(&list, &pool, request, &target, err);
    if (status == FEM_OK) {
        strength_of_faces(&list.cracks, &pool, &strength);
        report_marks(report, body, &list, request);
        fem_body_put(body, &fem_cracks_chunk, &list.cracks);
    }
    fem_pool_free(&pool);
    crack_list_free(&list);
    target_free(&target);
    return status;
}
