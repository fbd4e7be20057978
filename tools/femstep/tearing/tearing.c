#include "tearing/tearing.h"

#include "fracture/cues.h"
#include "fracture/fracture.h"
#include "tearing/rent.h"

/* Shards leave a blow sideways at up to this share of its speed, if its lost energy allows. */
static const double SPRAY = 0.5;

static bool can_tear(const fem_world *world, fem_member *member)
{
    if (!member->weave || !member->present || world->settings.run.is_static)
        return false;
    fem_weave_follow(member->weave);
    return true;
}

/* Frees the rent. Returns whether it made a split. */
static bool finish(fem_rent *rent, fem_chunks *splits)
{
    fem_chunk chunk = {0};
    bool parted = rent->open_count > 0 && fem_rent_encode(rent, &chunk);
    if (parted)
        FEM_PUSH(*splits, chunk);
    fem_rent_free(rent);
    return parted;
}

fem_status fem_tear_apply(fem_world *world, fem_chunks *splits, fem_error *err)
{
    fem_status status = FEM_OK;
    for (size_t i = 0; i < splits->count; i++) {
        FEM_PUSH(world->splits, splits->items[i]);
        if (status == FEM_OK)
            status = fem_fracture_apply(world, &world->splits.items[world->splits.count - 1],
                                        FEM_SPLIT_MADE, err);
    }
    free(splits->items);
    *splits = (fem_chunks){0};
    return status;
}

static void open_cracks(fem_rent *rent, const bool *due)
{
    for (uint32_t side = 0; side < 4 * rent->weave->actor->mesh.face_count; side++) {
        uint32_t crack = fem_weave_crack(rent->weave, side);
        if (crack != FEM_NONE && due[crack])
            fem_rent_set(rent, side, true);
    }
}

fem_status fem_tear_on_cue(fem_world *world, double step, fem_error *err)
{
    fem_chunks splits = {0};
    for (size_t m = 0; m < world->member_count; m++) {
        fem_member *member = &world->members[m];
        const fem_tears *tears = &member->actor->tears;
        if (!can_tear(world, member))
            continue;
        bool *due = FEM_NEW(bool, tears->crack_count), any = false;
        for (size_t c = 0; c < tears->crack_count; c++)
            any |= due[c] = tears->triggers[c] == FEM_TRIGGER_TIME &&
                            tears->trigger_values[c] <= world->time + step / 2;
        if (any) {
            fem_rent rent = fem_rent_new(member);
            open_cracks(&rent, due);
            finish(&rent, &splits);
        }
        free(due);
    }
    return fem_tear_apply(world, &splits, err);
}

static void open_displaced(fem_rent *rent)
{
    const fem_body_state *actor = rent->weave->actor;
    const fem_tears *tears = &actor->tears;
    bool *due = FEM_NEW(bool, tears->crack_count);
    double *displacements = NULL;
    for (uint32_t side = 0; side < 4 * actor->mesh.face_count; side++) {
        uint32_t crack = fem_weave_crack(rent->weave, side);
        if (crack == FEM_NONE || tears->triggers[crack] != FEM_TRIGGER_THRESHOLD ||
            tears->roaming[crack])
            continue;
        displacements = displacements ? displacements : fem_cues_displacements(rent->member);
        due[crack] |=
            displacements[fem_corner_node(&actor->mesh, side)] > tears->trigger_values[crack];
    }
    if (displacements)
        open_cracks(rent, due);
    free(displacements);
    free(due);
}

static void open_pulled(fem_rent *rent, fem_pull *pulls)
{
    const fem_tears *tears = &rent->weave->actor->tears;
    bool kinds[2] = {false, false};
    for (size_t c = 0; c < tears->crack_count; c++)
        kinds[tears->roaming[c] != 0] |= tears->triggers[c] != FEM_TRIGGER_TIME;
    if (kinds[0])
        fem_rent_spread(rent, pulls);
    if (kinds[1])
        fem_rent_run(rent, pulls);
}

fem_status fem_tear_by_load(fem_world *world, fem_error *err)
{
    fem_chunks splits = {0};
    for (size_t m = 0; m < world->member_count; m++) {
        fem_member *member = &world->members[m];
        bool deforms = false;
        for (size_t p = 0; p < member->pieces.count; p++)
            deforms |= fem_piece_deforms(member->pieces.items[p]);
        if (!deforms || !can_tear(world, member))
            continue;
        fem_rent rent = fem_rent_new(member);
        fem_pull *pulls = FEM_NEW(fem_pull, member->actor->mesh.node_count);
        if (isfinite(member->weave->least_limit)) {
            fem_pulls_of_strain(pulls, member);
            open_pulled(&rent, pulls);
        }
        open_displaced(&rent);
        finish(&rent, &splits);
        free(pulls);
    }
    return fem_tear_apply(world, &splits, err);
}

/* For each of the member's pieces, the hardest of the blows that land first; free() it. */
static fem_blow *find_blows(const fem_member *member, const fem_contacts *contacts, double step)
{
    fem_blow *blows = FEM_NEW(fem_blow, member->pieces.count);
    for (size_t i = 0; i < 2 * contacts->count; i++) {
        const fem_contact *contact = &contacts->items[i / 2];
        const fem_piece *piece = contact->sides[i % 2].piece;
        if (!piece || piece->member != member || !fem_blow_is_hidden(piece, step))
            continue;
        fem_blow blow = fem_blow_of(contact, step), *kept = &blows[fem_piece_number(piece)];
        if (blow.energy > 0 && kept->energy > 0 && fem_same_pair(contact, kept->contact)
                ? contact->gap.x * kept->speed < kept->contact->gap.x * blow.speed &&
                      blow.speed > kept->speed / 2
                : blow.energy > kept->energy)
            *kept = blow;
    }
    return blows;
}

/* Away from the blow, and square to it. */
static void add_sprays(fem_burst *burst, const fem_piece *piece, fem_blow blow)
{
    const fem_body_state *actor = piece->member->actor;
    const fem_contact *contact = blow.contact;
    int side = contact->sides[0].piece != piece;
    fem_vec3 normal = contact->axes.row[0];
    fem_burst_involve(burst, piece->member);
    if (contact->sides[!side].piece)
        fem_burst_involve(burst, contact->sides[!side].piece->member);
    for (uint32_t f = 0, number = fem_piece_number(piece); f < actor->mesh.face_count; f++) {
        uint32_t node = actor->mesh.faces[f][0];
        if (actor->node_pieces[node] != number)
            continue;
        fem_vec3 arm = fem_sub(fem_mat_apply(piece->motion.rotation,
                                             fem_sub(actor->mesh.nodes[node], piece->rest_centre)),
                               contact->sides[side].arm);
        fem_vec3 aside = fem_add_scaled(arm, -fem_dot(arm, normal), normal);
        double mass =
            fem_element_material(&actor->materials, f)->density * fem_face_volume(&actor->mesh, f);
        double rate = SPRAY * blow.speed / (fem_length(arm) + piece->member->weave->spacing);
        FEM_PUSH(burst->sprays, (fem_spray){f, mass, fem_scale(aside, rate)});
    }
}

static void strike(fem_member *member, const fem_contacts *contacts, double step,
                   fem_chunks *splits, fem_bursts *bursts)
{
    const fem_body_state *actor = member->actor;
    fem_blow *blows = find_blows(member, contacts, step);
    fem_pull *pulls = NULL;
    fem_burst burst = {.member = member};
    for (size_t p = 0; p < member->pieces.count; p++) {
        if (!(blows[p].energy > 0))
            continue;
        pulls = pulls ? pulls : FEM_NEW(fem_pull, actor->mesh.node_count);
        if (fem_pulls_of_blow(pulls, member->pieces.items[p], blows[p], contacts, step))
            add_sprays(&burst, member->pieces.items[p], blows[p]);
    }
    bool parted = false;
    if (burst.sprays.count > 0) {
        fem_rent rent = fem_rent_new(member);
        open_pulled(&rent, pulls);
        parted = finish(&rent, splits);
    }
    if (parted)
        FEM_PUSH(*bursts, burst);
    else
        fem_burst_free(&burst);
    free(pulls);
    free(blows);
}

void fem_tear_by_impact(fem_world *world, const fem_contacts *contacts, double step,
                        fem_chunks *splits, fem_bursts *bursts)
{
    for (size_t m = 0; m < world->member_count; m++) {
        fem_member *member = &world->members[m];
        if (can_tear(world, member) && member->weave->bends && isfinite(member->weave->least_limit))
            strike(member, contacts, step, splits, bursts);
    }
}
