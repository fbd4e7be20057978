# Shells dropped on the floor: three at the sizes of a published program's, and then of about 5,000
# triangles.

# dropped NAME THICKNESS YOUNG ANGLE SHAPE...: from a metre up, turned by that angle.
dropped() {
    meshgen "${@:5}" | mesh2shell --thickness "$2" | femassemble --young "$3" --damping 0.05 |
        femplace --rotate "1,0,0,$4" --translate 0,1,0 >scene.fem
    stepping "$1" scene.fem --floor 0
}

dropped "cylinder, flat" 0.01 2e7 90 tube --radius 0.25 --res 24 --quads
dropped "cylinder, at an angle" 0.01 2e7 50 tube --radius 0.25 --res 24 --quads
dropped airfoil 0.01 2e7 -20 airfoil --size 1 --res 28 --quads
dropped ribbon 0.01 1e9 0 ess --res 18 --quads
dropped "vase of stiff plastic" 0.003 2e9 20 vase
dropped "vase of rubber" 0.005 2e6 20 vase
dropped "cylinder that folds flat" 0.01 2e7 50 tube --radius 0.25 --height 0.5 --res 100

meshgen roof --radius 5 --res 50 | mesh2shell --thickness 0.02 | femassemble --young 1e9 |
    femplace --pin xyz@box:-9,-1,-9,9,9,-4.999 --pin xyz@box:-9,-1,4.999,9,9,9 >scene.fem
stepping "roof under its weight" scene.fem
meshgen sheet --res 50 | mesh2shell --triangles --thickness 0.01 | femassemble --young 1e8 |
    femplace --pin box:-1,-1,-1,-0.499,1,1 >scene.fem
stepping "clamped sheet that swings down" scene.fem
