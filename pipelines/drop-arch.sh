#!/bin/sh
# An S-shaped arch lands upright, springs, and topples.
#   pipelines/drop-arch.sh > take.fem && femview take.fem
set -eu

meshgen ess --radius 0.3 --quads | mesh2shell --thickness 0.008 --name arch |
    femassemble --young 4e8 --damping 0.03 | skinbind | femplace --translate 0,0.6,0 |
    femstep --floor 0 --frames 180
