# A glass vase of 5,000 triangles with a thick wall shatters into some hundreds of pieces, over a second.
meshgen vase --res 63 | mesh2shell --thickness 0.005 --extrude vertex 2>notes |
    femassemble --material glass | crackmark --style fine 2>notes |
    femplace --rotate 1,0,-1,50 --translate 0,0.4,0 --velocity 0,-6.2,0 >drop.fem
pieces=$(femstep --floor 0 --frames 60 drop.fem | femprobe --columns pieces | tail -n 1)
stepping "vase into $pieces pieces" drop.fem --floor 0 --frames 60
aftermath drop.fem
