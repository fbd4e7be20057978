#!/bin/sh
# usage: stretch-bunny.sh [MODEL] > take.fem
# A bunny stands with its feet glued down. Its tail is pulled down and back, and let go.
# Any model file can take its place: it is scaled to 0.3 m, and its tail is its -x end.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
model=${1-}
mesh() {
    if [ -n "$model" ]; then mesh2tet "$@" -- "$model"; else meshgen bunny | mesh2tet "$@"; fi
}

# from_bounds FILE EXPRESSION: prints an awk expression of the body's bounds.
from_bounds() {
    feminfo "$1" | LC_ALL=C awk -F '[ ,]' '$1 == "rest_bounds" {
        x0 = $2; y0 = $3; z0 = $4; x1 = $5; y1 = $6; z1 = $7
        side = x1 - x0; if (y1 - y0 > side) side = y1 - y0; if (z1 - z0 > side) side = z1 - z0
        OFS = ","; OFMT = "%.12g"; print '"$2"' }'
}

mesh --res 4 >"$scratch/rough.fem" 2>"$scratch/notes" || { cat "$scratch/notes" >&2 && exit 1; }
mesh --tets 10000 --name bunny --scale "$(from_bounds "$scratch/rough.fem" '0.3 / side')" >"$scratch/body.fem"
feet=box:$(from_bounds "$scratch/body.fem" 'x0 - 1, y0 - 1, z0 - 1, x1 + 1, y0 + 0.02 * (y1 - y0), z1 + 1')
tail=box:$(from_bounds "$scratch/body.fem" 'x0 - 1, y0 - 1, z0 - 1, x0 + 0.07 * (x1 - x0), y1 + 1, z1 + 1')

# No gravity, so that all the motion comes from the tail.
femassemble --material jelly --damping 0.04 "$scratch/body.fem" | skinbind |
    femplace --pin "$feet" --move "-0.09,-0.055,0,0.1,0.7,1.1@$tail" |
    femstep --gravity 0,0,0 --frames 180
