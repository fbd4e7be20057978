#!/bin/sh
# A plastic roof, hinged along its curved ends, takes up its own weight: its eaves sag and swing.
# With --static, only the shape that it comes to rest in.
#   pipelines/sag-roof.sh [--static] > take.fem && femview --colour displacement take.fem
set -eu

meshgen roof --radius 5 --res 24 --quads | mesh2shell --thickness 0.05 --name roof |
    femassemble --young 4e8 --density 1200 --damping 0.15 | skinbind |
    femplace --translate 0,2,0 --pin xy@box:-9,-1,-9,9,9,-4.999 --pin xy@box:-9,-1,4.999,9,9,9 \
        --pin z@near:0,2,0 |
    femstep --floor 0 --frames 240 "$@"
