#!/bin/sh
# usage: shatter-bunny.sh > take.fem
# A concrete bunny is thrown at the floor. The stress of the impact decides which cells part.
set -eu

meshgen bunny | mesh2tet --tets 25000 | femassemble --material concrete |
    crackmark --voronoi 50 --impact 0,0,0 --spread 0.15 |
    skinbind --inner-colour 0.8,0.78,0.74 |
    femplace --rotate 1,0,-1,12 --translate 0,0.7,0 --velocity 0,-5,0 --friction 0.8 |
    femstep --floor 0 --friction 0.8 --frames 150
