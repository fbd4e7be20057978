#!/bin/sh
# A hollow wing lands on one tip, buckles, and slaps down.
#   pipelines/drop-airfoil.sh > take.fem && femview take.fem
set -eu

meshgen airfoil --naca 2418 --res 48 --size 1.2 --quads | mesh2shell --thickness 0.005 --name wing |
    femassemble --young 8e6 --density 600 --damping 0.05 | skinbind |
    femplace --rotate 0,1,0,90 --rotate 0,0,1,35 --rotate 1,0,0,-20 --translate -0.5,0.8,0.3 |
    femstep --floor 0 --frames 150
