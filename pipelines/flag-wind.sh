#!/bin/sh
# usage: flag-wind.sh > take.fem
# A cotton flag on a pole, in a gusty wind.
set -eu

# Three stripes along the flag. A material's name may carry its colour.
stripes() {
    LC_ALL=C awk '/^f / { split("teal-1f8a8a yellow-f2c230 plum-7a3b78", looks)
                 print "usemtl", looks[1 + int(faces++ * 3 / (36 * 36))] } 1'
}

{
    meshgen sheet --res 36 --size 0.9,0,0.6 | stripes | mesh2shell --thickness 0.002 --name flag |
        femassemble --material cotton --bending 2e-4 --drag 0.2 |
        femplace --rotate 1,0,0,90 --translate 0.47,1.18,0 --pin box:-1,-1,-1,-0.449,1,1
    meshgen cylinder --radius 0.012 --height 1.5 --res 16 | mesh2rigid --fixed --name pole |
        femplace --translate 0,0.75,0
} | femstep --floor 0 --wind 7,0,0.5,0.3 --frames 300
