#!/bin/sh
# A steel ball of 57 kg lands on a steel bar that bridges two blocks and rolls off. The bend stays.
#   pipelines/dent-bar.sh > take.fem && femview --colour plastic take.fem
set -eu

{
    meshgen box --size 0.72,0.024,0.06 --res 40 | mesh2tet --res 60 --name bar |
        femassemble --material steel | skinbind | femplace --translate 0,0.212,0
    for x in -0.3 0.3; do
        mesh2rigid --box 0.1,0.2,0.2 --fixed --name block | femplace --translate "$x,0.1,0"
    done
    mesh2rigid --sphere 0.12 --density 7850 --name ball |
        femplace --translate 0,0.75,-0.012 --velocity 0,-10,0
} | femstep --floor 0 --frames 120
