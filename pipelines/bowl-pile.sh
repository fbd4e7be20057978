#!/bin/sh
# Soft and rigid shapes fall into a bowl and settle in a pile.
#   pipelines/bowl-pile.sh > take.fem && femview take.fem
set -eu

# soft MATERIAL SHAPE [OPTION...]
soft() {
    material=$1
    shift
    meshgen "$@" | mesh2tet --tets 700 | femassemble --material "$material" | skinbind
}

shape() {
    case $1 in
    0) soft jelly box --size 0.13 --res 8 ;;
    1) mesh2rigid --sphere 0.06 ;;
    2) meshgen arch --size 0.18 --res 16 | mesh2rigid ;;
    3) soft jelly bunny --size 0.2 --triangles 4000 ;;
    4) mesh2rigid --box 0.14,0.07,0.1 ;;
    5) soft foam sphere --radius 0.075 ;;
    6) meshgen cylinder --radius 0.045 --height 0.14 --res 20 | mesh2rigid ;;
    esac
}

{
    meshgen bowl --radius 0.45 --res 40 | mesh2rigid --fixed --name bowl
    # Four to a layer, each turned differently.
    i=0
    while [ $i -lt 16 ]; do
        layer=$((i / 4))
        x=$((i % 2 * 24 - 12)) y=$((30 + layer * 24)) z=$((i / 2 % 2 * 24 - 12))
        shape $((i % 7)) | femplace --name "shape-$i" --rotate "1,$((i % 3)),2,$((47 * i))" \
            --translate "${x}e-2,${y}e-2,${z}e-2"
        i=$((i + 1))
    done
} | femstep --frames 240
