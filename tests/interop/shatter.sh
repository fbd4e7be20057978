#!/bin/sh
# usage: shatter.sh MATERIAL
# Records a textured globe that spins, falls and shatters on cue between frames 5 and 20, and
# again before 45. There is also a ball that starts after frame 5, and a copy of it that lies still.
# The model is left in the working folder.
set -eu
/usr/bin/python3 "$(dirname "$0")/texture.py" >squares.png
printf 'newmtl squares\nKd 1 1 1\nmap_Kd squares.png\n' >globe.mtl
{
    printf 'mtllib globe.mtl\nusemtl squares\n'
    meshgen sphere --radius 0.25 --res 48 | grep -v -e ^mtllib -e ^usemtl
} >globe.obj
{
    mesh2tet --res 10 globe.obj | femassemble --material "$1" |
        crackmark --voronoi 12 --at 0.2 | crackmark --plane 0,0.03,0,0,1,0 --at 0.5 | skinbind |
        femplace --translate 0,0.4,0 --spin 2,7,0
    mesh2rigid --sphere 0.06 --name ball |
        femplace --translate -0.8,0.5,0 --velocity 3,0,0 --spin 0,0,-9 --start 0.15
    mesh2rigid --sphere 0.06 --name marble | femplace --translate 2,0.06,0
} | femstep --floor 0 --frames 45
