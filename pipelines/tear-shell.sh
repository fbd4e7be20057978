#!/bin/sh
# usage: tear-shell.sh > take.fem
# A soft, ductile can with a nick in its side is pulled apart. It stretches, gapes and tears open.
set -eu

meshgen cylinder --radius 0.06 --height 0.2 --res 56 | mesh2shell --thickness 0.004 --extrude front |
    femassemble --young 2e7 --poisson 0.3 --density 2700 --yield 4e5 --hardening 2e6 |
    crackmark --plane 0,0.004,0,0,1,0 --within sphere:0,0,0.06,0.025 --at 0 --anywhere --ductility 0.25 |
    femplace --translate 0,0.1,0 --pin box:-1,-1,-1,1,-0.099,1 \
        --move 0,0.07,0,0,2@box:-1,0.099,-1,1,1,1 --turn 1,0,0,-30,0,2@box:-1,0.099,-1,1,1,1 |
    femstep --floor 0 --frames 130 | skinbind --inner-colour 0.95,0.85,0.6
