#include "rigid/freeze.h"

#include "world/holds.h"

void fem_piece_lull(fem_piece *piece)
{
    fem_solid *solid = piece->solid;
    fem_piece_reframe(piece);
    for (size_t n = 0; n < solid->row_count; n++)
        solid->d[n] = solid->trend[n] = fem_float4_all(0);
    piece->dormant = solid;
    piece->solid = NULL;
}

void fem_piece_freeze(fem_piece *piece, const fem_sorting *sorting)
{
    fem_piece_lull(piece);
    fem_piece_expose(piece, sorting, fem_piece_number(piece));
}

void fem_piece_thaw(fem_piece *piece, const fem_sorting *sorting)
{
    piece->solid = piece->dormant;
    piece->dormant = NULL;
    if (!piece->solid)
        fem_piece_fill(piece, sorting, fem_piece_number(piece));
    fem_piece_expose(piece, sorting, fem_piece_number(piece));
    fem_holds_attach(piece, piece->member->grip_time);
}
