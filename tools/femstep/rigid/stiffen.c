#include "rigid/stiffen.h"

#include "rigid/freeze.h"

/* Its slowest vibration must turn through more than this in a step [rad]. */
static const double FIRM = 6;

static bool may_stiffen(const fem_piece *piece, double step)
{
    bool unloaded = piece->freedom == FEM_FLOATING && piece->solid->loads.count == 0;
    return (unloaded || piece->freedom == FEM_ANCHORED) && piece->frequency * step > FIRM;
}

static void loosen(fem_contact *contact)
{
    fem_side *sides = contact->sides;
    sides[0].node_count = sides[1].node_count = 0;
    if (sides[0].piece && sides[1].piece && sides[0].piece->member == sides[1].piece->member)
        contact->friction = 0;
}

bool fem_island_may_stiffen(const fem_group *group, double step, bool desperate)
{
    bool broken = false, solid = false;
    for (size_t p = 0; p < group->piece_count; p++) {
        const fem_piece *piece = group->pieces[p];
        if (piece->solid && !may_stiffen(piece, desperate ? HUGE_VAL : step))
            return false;
        broken |= fem_member_is_broken(piece->member);
        solid |= piece->solid != NULL;
    }
    return solid && (desperate ? group->contact_count > 0 : broken && group->piece_count > 1);
}

fem_pieces fem_island_stiffen(fem_group *group)
{
    fem_pieces stiffened = {0};
    for (size_t p = 0; p < group->piece_count; p++)
        if (group->pieces[p]->solid) {
            fem_piece_lull(group->pieces[p]);
            FEM_PUSH(stiffened, group->pieces[p]);
        }
    size_t kept = 0; /* a rigid piece cannot touch itself */
    for (size_t c = 0; c < group->contact_count; c++)
        if (group->contacts[c].sides[0].piece != group->contacts[c].sides[1].piece) {
            group->contacts[kept] = group->contacts[c];
            loosen(&group->contacts[kept++]);
        }
    group->contact_count = kept;
    return stiffened;
}

void fem_island_unstiffen(fem_pieces *stiffened)
{
    for (size_t p = 0; p < stiffened->count; p++) {
        stiffened->items[p]->solid = stiffened->items[p]->dormant;
        stiffened->items[p]->dormant = NULL;
    }
    free(stiffened->items);
}
