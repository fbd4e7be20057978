#!/bin/sh
# usage: bake.sh MODEL [OUT.glb]
# From a model file to an animated GLB: the model tumbles onto a floor at height 0.
# OUT is NAME-baked.glb in this folder unless it is given; - is standard output.
#
# These variables change it:
#   MATERIAL  a preset of femassemble [jelly]
#   PIECES    how many it may break into [1]
#   DROP      the height of the fall in metres [half the model's longest side]
#   SIZE      that side in metres [its own if between 0.05 and 1, else 0.5]
#   RES       cells along that side [16]
#   FRAMES    at 60 a second [120]
#   UP        the file's up axis, y or z [y]
set -eu

usage() {
    sed -n '2,/^set/s/^# \{0,1\}//p' "$0"
}
[ "${1-}" != --help ] || { usage && exit; }
[ $# = 1 ] || [ $# = 2 ] || { usage >&2 && exit 2; }
model=$1
name=${model##*/}
out=${2:-${name%.*}-baked.glb}

solid() {
    mesh2tet --up "${UP:-y}" "$@" -- "$model"
}

mark() {
    if [ "${PIECES:-1}" = 1 ]; then cat; else crackmark --voronoi "$PIECES"; fi
}

# The cells start at the model's lowest corner, and span its longest side exactly.
bounds=$(solid --res 4 2>/dev/null | feminfo | sed -n 's/^bounds //p')
[ -n "$bounds" ] || exit 1
read -r scale lift <<END
$(echo "$bounds" | LC_ALL=C awk -F , -v size="${SIZE-}" -v drop="${DROP-}" '{
    for (i = 1; i <= 3; i++) if ($(i + 3) - $i > side) side = $(i + 3) - $i
    if (size == "") size = side >= 0.05 && side <= 1.0001 ? side : 0.5
    printf "%.9g %.9g", size / side, (drop == "" ? size / 2 : drop) - $2 * size / side }')
END
[ "$scale" = 1 ] || echo "bake.sh: the model is scaled by $scale; SIZE sets its size" >&2

solid --res "${RES:-16}" --scale "$scale" |
    femassemble --material "${MATERIAL:-jelly}" | mark | skinbind |
    femplace --translate "0,$lift,0" --spin 0.4,0,0.6 |
    femstep --floor 0 --frames "${FRAMES:-120}" |
    femexport --format glb -o "$out"
