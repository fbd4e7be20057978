# Quadratic tets with everything else: files, laws, regions, contact, dents, cracks and checkpoints.
load common
load contact

ROOT_END=box:-1,-1,-1,1e-5,1,1
FAR_END=box:0.39999,-1,-1,1,1,1

# bar OPTION...: 0.4 x 0.1 x 0.07 m, in cells that it does not fill. The options go to femassemble.
bar() {
    box_obj 0 0 0 0.4 0.1 0.07 | mesh2tet --res 9 | femassemble --order 2 "$@"
}

@test "a second-order file sags as with CalculiX's C3D10" {
    for format in msh node; do
        block 10 2 2 0.1 | femassemble --order 2 | femexport -o beam.$format
        mesh2tet beam.$format | femassemble --model linear --young 5e6 --poisson 0.3 --density 1000 |
            femplace --pin $ROOT_END | femstep --static >sag.fem
        within "$(last uy --region near:1,0.1,0.1 sag.fem)" -0.07441475 0.1%
    done
}

@test "every law stretches a bar by F L / (E A), under an even stress" {
    for model in linear corotated stvk neohookean; do
        bar --model $model --young 1e9 --poisson 0 | femplace --pin $ROOT_END --force 700,0,0@$FAR_END |
            weightless --threads 1 --static >pulled.fem
        within "$(last ux --region $FAR_END pulled.fem)" 4e-5 0.5%
        within "$(last stress_max pulled.fem)" 1e5 2%
        within "$(last pin_x pulled.fem)" -700 0.1%
    done
}

@test "a region's material has its true volume" {
    bar --density 1000 --density 3000@box:-1,-1,-1,0.13,1,1 >bar.fem
    within "$(info mass bar.fem)" "0.007 * (0.13 * 3000 + 0.27 * 1000)" 1%
}

@test "a mesh that is too coarse is said to be, and by how much" {
    box_obj 0 0 0 1 0.02 0.15 | mesh2tet --res 18 >plank.fem
    femassemble --order 1 plank.fem 2>notes >linear.fem
    grep -q 'too stiff.*--order 2' notes
    femassemble plank.fem 2>notes >auto.fem
    [ ! -s notes ]
    [ "$(of_body order auto.fem)" = 2 ]
    within "1 + $(info stiffness_error linear.fem)" "($(of_body frequency linear.fem) / $(of_body frequency auto.fem)) ^ 2" 20%
}

@test "a spinning bar keeps its angular momentum, and a falling one falls freely" {
    bar --material rubber | femplace --spin 3,10,5 | simulate --frames 30 >run.fem
    within "$(last vy run.fem)" "-9.81 / 2" 0.1%
    within "$(last ly run.fem)" "$(first ly run.fem)" 1%
}

@test "a scrambled bar regains its shape" {
    bar --material jelly | femplace --scramble | weightless --threads 1 --frames 90 >run.fem
    within "$(last volume run.fem)" 0.0028 1%
}

@test "a pile rests on the floor, which carries its weight" {
    { bar --material rubber | femplace --translate 0,0.001,0 &&
        bar --material plastic | femplace --name top --rotate 0,1,0,20 --translate 0,0.11,0.06; } >pile.fem
    simulate --floor 0 --frames 60 pile.fem >run.fem
    within "$(last floor_y run.fem)" "9.81 * $(last mass run.fem)" 1%
    within "$(last ymin run.fem)" 0 0.001
    within "$(last y --body top run.fem)" 0.15 0.002
}

@test "a bar that is pulled past its yield follows the bilinear curve" {
    bar --young 1e8 --poisson 0 --yield 1e5 --hardening 1e7 |
        femplace --pin $ROOT_END --move 0.002,0,0,0,0.5@$FAR_END | weightless --threads 1 --frames 32 >run.fem
    within "sqrt(2e8 * $(last elastic run.fem) / 0.0028)" "1e5 + 4e5 / 11" 5%
}

@test "a bar of strength 1 MPa parts at that stress, and keeps its mass" {
    for pattern in --plane=0.19,0,0,1,0,0 --voronoi=12 --anywhere; do
        bar --young 3e10 --poisson 0 | crackmark $pattern --strength 1e6 2>/dev/null |
            femplace --pin $ROOT_END --move 1.8e-5,0,0,0,0.5@$FAR_END | weightless --threads 1 --frames 30 >run.fem
        [ "$(last pieces run.fem)" = 2 ]
        within "sqrt(6e10 * $(most elastic run.fem) / 0.0028)" 1e6 10%
        within "$(last mass run.fem)" "$(first mass run.fem)" 1e-6%
    done
}

@test "a default mesh takes hundreds of crack cells" {
    meshgen bunny | mesh2tet | femassemble --material glass | crackmark --voronoi 300 >cracked.fem
    holds "$(info crack_cells cracked.fem) > 270"
}

# A bar that yields, breaks and lands.
eventful() {
    bar --material rubber --yield 3e4 | crackmark --voronoi 6 --strength 8e3 2>/dev/null | skinbind |
        femplace --rotate 0,0,1,20 --translate 0,0.05,0 --velocity 0,-6,0
}

@test "a run is the same on any number of threads, and when resumed" {
    eventful >scene.fem
    simulate --floor 0 --frames 12 scene.fem >whole.fem
    holds "$(last pieces whole.fem) > 1 && $(last plastic_max whole.fem) > 0"
    feminfo --check whole.fem >/dev/null
    femstep --threads 3 --floor 0 --frames 6 --checkpoint half.fem scene.fem >/dev/null
    femstep --threads 2 --resume half.fem --frames 6 </dev/null >rest.fem
    for run in whole rest; do femexport --format obj --frame last $run.fem | grep '^v ' >$run.obj; done
    cmp whole.obj rest.obj
}

@test "a probe follows the curve between the corners of a tet" {
    box_obj 0 0 0 1 0.02 0.2 | mesh2tet --res 10 |
        femassemble --order 2 --model linear --young 1e9 --poisson 0 --density 1000 |
        femplace --pin $ROOT_END | femstep --static >sag.fem
    # w x^2 (6 L^2 - 4 L x + x^2) / (24 E I), halfway along the second cell and the sixth.
    for x in 0.15 0.55; do
        within "$(last uy --region "box:$x,-1,-1,${x}001,1,1" sag.fem)" "-0.0122625 * $x^2 * (6 - 4 * $x + $x^2)" 4%
    done
}

@test "the methods for comparison fall back on linear tets, and say so" {
    bar --material jelly | simulate --solver local --frames 2 2>notes >run.fem
    grep -q linear notes
    within "$(last vy run.fem)" "-9.81 / 30" 1%
}
