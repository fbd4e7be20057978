#!/bin/sh
# usage: ball-net.sh > take.fem
# A football is caught in a net of tapes that hangs from four posts.
set -eu

# Every fourth row and column of a sheet's quads.
tapes() {
    LC_ALL=C awk '/^f / { row = int(faces / 41); column = faces++ % 41; if (row % 4 && column % 4) next } 1'
}

{
    meshgen sheet --res 41 | tapes | mesh2shell --thickness 0.003 --name net |
        femassemble --material leather |
        femplace --translate 0,0.6,0 --pin sphere:-0.5,0,-0.5,0.04 --pin sphere:0.5,0,-0.5,0.04 \
            --pin sphere:-0.5,0,0.5,0.04 --pin sphere:0.5,0,0.5,0.04
    for post in -0.52,0.31,-0.52 0.52,0.31,-0.52 -0.52,0.31,0.52 0.52,0.31,0.52; do
        meshgen cylinder --radius 0.02 --height 0.62 --res 12 | mesh2rigid --fixed --name post |
            femplace --translate $post
    done
    mesh2rigid --sphere 0.11 --density 77 --name ball |
        femplace --translate -0.35,1.2,0.05 --velocity 0.7,0,0
} | femstep --floor 0 --frames 240
