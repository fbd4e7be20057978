#!/bin/sh
# usage: cloth-ball.sh > take.fem
# A square of wool falls through still air, and drapes over a ball.
set -eu

{
    meshgen sheet --res 60 --size 1.2 | mesh2shell --thickness 0.003 --name cloth |
        femassemble --material wool | femplace --rotate 0,1,0,20 --translate 0.02,0.85,0.01
    mesh2rigid --sphere 0.25 --fixed --name ball | femplace --translate 0,0.5,0
    meshgen cylinder --radius 0.04 --height 0.3 --res 16 | mesh2rigid --fixed --name stand |
        femplace --translate 0,0.15,0
} | femstep --floor 0 --wind 0,0,0 --frames 180
