#include "mark.h"

#include "cut_hull.h"
#include "faces.h"
#include "ledger.h"
#include "report.h"

static fem_status check_claims(const fem_ledger *ledger, const size_t *claims,
                               const fem_request *request, const fem_stock *stock, fem_error *err)
{
    for (size_t w = 0; w < request->wishes.count; w++) {
        const fem_wish *wish = &request->wishes.items[w];
        size_t count = 0;
        for (size_t i = 0; i < ledger->wishes.count; i++)
            count += ledger->wishes.items[i] == w ? claims[ledger->earlier_count + i] : 0;
        if (count > 0 && ledger->cracks.face_count > 0)
            continue;
        fem_error_set(err,
                      "--%s%s%.200s marks nothing. It must pass through the body%s, with at least "
                      "%d tets on each side",
                      wish->kind->name, wish->text[0] ? " " : "", wish->text,
                      wish->modified & FEM_WITHIN  ? " inside --within"
                      : request->unbreakable.count ? " outside --unbreakable"
                                                   : "",
                      FEM_LEAST_CELL_TETS);
        return fem_stock_missed(stock, err);
    }
    if (ledger->cracks.face_count > 0)
        return FEM_OK;
    fem_error_set(err, "--unbreakable leaves nothing that can break");
    return fem_stock_missed(stock, err);
}

static fem_status mark_ledger(fem_ledger *ledger, fem_pool *pool, const fem_request *request,
                              const fem_stock *stock, fem_error *err)
{
    fem_cracks *cracks = &ledger->cracks;
    size_t *claims = FEM_TAKE(pool, size_t, cracks->crack_count);
    if (cracks->crack_count == 0)
        return check_claims(ledger, claims, request, stock, err);
    fem_point_locator locator = fem_point_locator_start(&stock->mesh, &stock->collision_mesh);
    fem_prefracture collision_mesh = fem_hull_carve(stock, cracks, &locator);
    fem_cells cells = fem_cells_find(stock, &collision_mesh, cracks);
    fem_faces_mark(cracks, claims, pool, stock, &cells);
    fem_status status = check_claims(ledger, claims, request, stock, err);
    if (status == FEM_OK)
        fem_hull_finish(cracks, pool, &collision_mesh, stock, &locator);
    fem_cells_free(&cells);
    fem_prefracture_free(&collision_mesh);
    fem_point_locator_free(&locator);
    return status;
}

fem_status fem_mark_body(fem_body *body, const fem_request *request, fem_text *report,
                         fem_error *err)
{
    fem_stock stock = {0};
    fem_ledger ledger = {0};
    fem_pool pool = {0};
    fem_status status = fem_stock_open(&stock, body, err);
    if (status == FEM_OK)
        status = fem_ledger_open(&ledger, body, &stock, err);
    if (status == FEM_OK)
        status = fem_ledger_add(&ledger, request, &stock, err);
    if (status == FEM_OK)
        status = mark_ledger(&ledger, &pool, request, &stock, err);
    if (status == FEM_OK) {
        fem_report_marks(report, body, &ledger, request);
        fem_body_put(body, &fem_cracks_chunk, &ledger.cracks);
    }
    fem_pool_free(&pool);
    fem_ledger_free(&ledger);
    fem_stock_free(&stock);
    return status;
}
