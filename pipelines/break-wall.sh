#!/bin/sh
# usage: break-wall.sh > take.fem
# An iron ball goes through a concrete wall that is held at its foot and its two ends. The wall may
# break anywhere: the stress picks the path.
set -eu

{
    meshgen box --size 2,1.4,0.1 | mesh2tet --res 40 --name wall |
        femassemble --material concrete --strength 7e6 |
        crackmark --anywhere | skinbind --inner-colour 0.8,0.78,0.74 |
        femplace --translate 0,0.7,0 --friction 0.3 --pin box:-2,-1,-1,2,-0.699,1 \
            --pin box:-2,-1,-1,-0.999,1,1 --pin box:0.999,-1,-1,2,1,1
    mesh2rigid --sphere 0.13 --density 7800 --name ball |
        femplace --translate 0,0.7,-2.5 --velocity 0,0.9,14
} | femstep --floor 0 --friction 1.5 --frames 120
