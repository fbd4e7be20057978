#!/bin/sh
# usage: remesh-crack.sh > take.fem
# Two coarse plates break along the same line and are drawn apart. On the left the crack zigzags
# along the edges; on the right it is remeshed.
set -eu

# plate NAME X [OPTION...]
plate() {
    name=$1 x=$2
    shift 2
    meshgen sheet --size 0.3 --res 18 | mesh2shell --thickness 0.008 --extrude vertex --triangles --name "$name" |
        femassemble --material concrete | crackmark --plane 0.004,0,0.003,1,0,-0.6 --at 0.2 "$@" |
        femplace --translate "$x,0.008,0" --move -0.018,0,0.01,0.25,0.8@box:-1,-1,-1,-0.149,1,1 --move 0.018,0,-0.01,0.25,0.8@box:0.149,-1,-1,1,1,1
}

{
    plate jagged -0.2 --no-remesh
    plate remeshed 0.2
} | femstep --floor 0 --frames 60 | skinbind --inner-colour 0.93,0.9,0.84
