#!/bin/sh
# usage: bracket.sh FOLDER [MODEL]
# From a model file to numbers and charts: an aluminium bracket is bolted to a wall by its face at
# x = 0, and loaded at its tip. FOLDER gets its stress, its modes, a force-displacement curve past
# yield, and a CalculiX deck. Without a MODEL it first writes one there, in millimetres.
#
# These variables suit it to another model:
#   UNITS  of the file [mm]
#   CLAMP  the region that is held, in metres
#   TIP    the region that is loaded
#   LOAD   downward, in newtons [600]
set -eu

[ $# = 1 ] || [ $# = 2 ] || { sed -n '2,/^set/s/^# \{0,1\}//p' "$0" >&2 && exit 2; }
case $1 in
/*) out=$1 ;;
*) out=./$1 ;;
esac
mkdir -p "$out"
model=${2:-$out/bracket.obj}
clamp=${CLAMP:-box:-1,-1,-1,0.00001,1,1}
tip=${TIP:-box:0.09999,-1,-1,1,1,1}
load=${LOAD:-600}

# An L with a fillet and a tapering arm, 40 mm wide.
[ $# = 2 ] || LC_ALL=C awk 'function at(a, b) { x[++n] = a; y[n] = b }
    BEGIN {
        at(0, 0); at(8, 0)
        for (i = 0; i <= 12; i++) at(20 - 12 * cos(i * atan2(1, 0) / 12), 38 + 12 * sin(i * atan2(1, 0) / 12))
        at(100, 55); at(100, 60); at(0, 60)
        for (z = -20; z <= 20; z += 40) for (i = 1; i <= n; i++) print "v", x[i], y[i], z
        for (i = 1; i <= n; i++) { print "f", i, i % n + 1, n + i % n + 1, n + i; back = " " i back; front = front " " n + i }
        print "f" back; print "f" front
    }' >"$model"

mesh2tet --units "${UNITS:-mm}" --name bracket -- "$model" | femassemble --material aluminium | skinbind |
    femplace --pin "$clamp" -o "$out/bracket.fem"

femplace --force "0,-$load,0@$tip" "$out/bracket.fem" | femstep --static --gravity 0,0,0 -o "$out/loaded.fem"
femprobe --columns stress_max,s1_max,s3_min,pin_y,pin_mz "$out/loaded.fem" | sed 2d | tee "$out/stress.tsv"
femexport "$out/loaded.fem" -o "$out/job.inp"

femmodes --count 6 --frames 1 "$out/bracket.fem" -o "$out/modes.fem" >"$out/modes.tsv"
cat "$out/modes.tsv"
femplot --points --title "The bracket's modes" "$out/modes.tsv" --columns hz -o "$out/frequencies.png"

femplace --force "0,$(LC_ALL=C awk -v load="$load" 'BEGIN { print -6 * load }'),0@$tip" "$out/bracket.fem" |
    femstep --static --load-steps 18 --gravity 0,0,0 -o "$out/overloaded.fem"
femprobe --region "$tip" --columns uy "$out/overloaded.fem" | sed 's/^-//; s/uy/sag [m]/' >"$out/tip.tsv"
femprobe --region "$clamp" --columns pin_y "$out/overloaded.fem" | sed '1s/^# //' |
    paste "$out/tip.tsv" - >"$out/curve.tsv"
femplot --title 'The bracket, loaded past yield' "$out/curve.tsv" -o "$out/curve.png"

command -v femview >/dev/null || exit 0
femview --frame last --colour stress --camera 35,18 --size 960x640 --render "$out/stress.png" "$out/loaded.fem"
femview --frame 1,6 --sheet 6 --colour displacement --size 1280x720 --render "$out/modes.png" "$out/modes.fem"
