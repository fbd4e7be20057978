#!/bin/sh
# usage: crush-can.sh > take.fem
# A slightly tilted press crumples a drinks can, and lifts again. The folds stay.
set -eu

{
    meshgen cylinder --radius 0.033 --height 0.12 --res 36 |
        mesh2shell --thickness 0.0002 --name can | femassemble --material aluminium | skinbind |
        femplace --colour 0.8,0.1,0.1 --on-floor
    mesh2rigid --box 0.09,0.015,0.09 --fixed --name press |
        femplace --rotate 0,0,1,4 --translate 0,0.135,0 --move 0,-0.06,0,0,0.7 --move 0,0.07,0,0.8,1.2
} | femstep --floor 0 --frames 75
