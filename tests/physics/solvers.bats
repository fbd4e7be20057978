# Every --solver, against CalculiX 2.20, closed forms and each other.
load common

SOLVERS=(local local-symmetric newton xpbd)
TIP=box:0.9999,-1,-1,2,1,1

# sags SOLVER E UX UY
sags() {
    cantilever 4 --model stvk --young "$2" |
        femstep --static --tolerance 1e-3 --solver "$1" --threads 1 >sag.fem
    within "$(last ux --region $TIP <sag.fem)" "$3" 0.1%
    within "$(last uy --region $TIP <sag.fem)" "$4" 0.1%
}

@test "each solver bends a StVK cantilever as CalculiX does" {
    for solver in "${SOLVERS[@]}"; do
        sags "$solver" 5e6 -0.00249043 -0.0664071
    done
    for solver in newton xpbd; do
        sags $solver 1e6 -0.0560780 -0.3109314
    done
}

# agree SHARE COLUMN OPTION...: every solver ends where the default one does.
agree() {
    local expected solver
    expected=$(femstep --threads 1 "${@:3}" | last "$2")
    for solver in "${SOLVERS[@]}"; do
        echo "$solver ${*:3}"
        within "$(femstep --threads 1 --solver "$solver" "${@:3}" | last "$2")" "$expected" "$1"
    done
}

@test "the solvers agree for every law, for steel, and with a shared pressure" {
    for options in '--model linear' '--model corotated' '--model neohookean' '--material steel' \
        '--material rubber'; do
        # shellcheck disable=SC2086 # the options are separate words
        block 4 2 1 0.1 | femassemble $options | femplace --pin box:-1,-1,-1,0,1,1 >bar.fem
        agree 0.02% uy --static bar.fem
    done
}

@test "the solvers agree on a swing, a plastic pull, a sliding pin and a free spin" {
    cantilever 1 --young 5e6 >swing.fem
    agree 0.1% uy --frames 12 --tolerance 1e-3 swing.fem
    block 4 1 1 0.05 | femassemble --material clay |
        femplace --pin box:-1,-1,-1,0,1,1 --move 0.04,0,0,0,0.2@box:0.2,-1,-1,1,1,1 >pull.fem
    agree 0.5% elastic --frames 20 pull.fem
    block 2 2 2 0.1 | femassemble | femplace --pin y@box:-1,-1,-1,1,0,1 --rotate 0,1,0,30 >slide.fem
    agree 0.1% uy --frames 5 --tolerance 1e-3 slide.fem
    block 4 2 2 0.05 | femassemble | femplace --spin 2,9,1 --stretch 1.1,1,1 >spin.fem
    agree 1% elastic --frames 3 --tolerance 1e-3 spin.fem
}

@test "under each solver a block lands, is hit and rests, converged or in 8 iterations" {
    block 2 2 2 0.1 | femassemble --young 1e5 --damping 0.3 |
        femplace --rotate 1,0,1,15 --translate 0,0.15,0 >scene.fem
    mesh2rigid --sphere 0.03 | femplace --translate -0.3,0.2,0.1 --velocity 2,0,0 >>scene.fem
    for solver in "${SOLVERS[@]}"; do
        for effort in --no-sleep --iterations=8; do
            echo "$solver $effort"
            femstep --solver "$solver" $effort --floor 0 --frames 150 --threads 1 scene.fem >take.fem
            within "$(last ymin --body block <take.fem)" 0 1e-3
            holds "$(last speed_max --body block <take.fem) < 0.02"
        done
    done
}

@test "under each solver a flattened, mirrored or scrambled cube regains its shape" {
    for start in '--stretch 1,0,1' '--stretch -1,1,1' --scramble; do
        # shellcheck disable=SC2086 # the options are separate words
        block 3 3 3 0.25 | femassemble --model stvk | femplace $start >cube.fem
        for solver in "${SOLVERS[@]}"; do
            femstep --solver "$solver" --gravity 0,0,0 --frames 60 --threads 1 cube.fem >run.fem
            within "$(last volume <run.fem)" "0.75 ^ 3" 1%
            holds "$(last stress_max <run.fem) < 0.02 * 3e5" # so no tet is inverted
        done
    done
}

@test "more iterations come nearer, and each is counted" {
    cantilever 2 --model stvk --young 1e5 >beam.fem
    one_step() { femstep --integrator backward-euler --frames 1 "$@" beam.fem; }
    exact=$(one_step --tolerance 1e-5 | last uy)
    for solver in local local-symmetric xpbd; do
        few=$(one_step --solver $solver --iterations 1 | last uy)
        one_step --solver $solver --iterations 40 --stats 2>stats >take.fem
        [ "$(last iterations <take.fem)" -le 40 ]
        holds "($(last uy <take.fem) - $exact) ^ 2 < ($few - $exact) ^ 2 / 100"
        holds "$(statistic operations_per_frame) > 1e6"
    done
}

@test "a thin wall of flat tets costs about what its size suggests" {
    boxes_obj 0,0,0,1,1,1 0.01,0.01,0.01,0.99,0.99,0.99 |
        mesh2tet --method tetgen --tets 2000 | femassemble --material rubber >wall.fem
    femstep --floor -0.1 --frames 20 --stats wall.fem 2>stats >take.fem
    holds "$(statistic operations_per_frame) < 2e5 * $(info tets wall.fem)"
}

@test "each solver gives the same bytes at any thread count" {
    block 12 10 8 0.05 | femassemble | femplace --pin box:-1,-1,-1,0,1,1 >big.fem
    for solver in "${SOLVERS[@]}"; do
        femstep --solver "$solver" --iterations 2 --frames 1 --threads 1 big.fem >one.fem
        femstep --solver "$solver" --iterations 2 --frames 1 --threads 3 big.fem | cmp - one.fem
    done
}

@test "each solver goes on with the pieces of a broken body" {
    block 4 2 2 0.05 | femassemble --young 1e6 | crackmark --plane 0.1,0,0,1,0,0 --strength 2e4 |
        femplace --pin box:-1,-1,-1,0,1,1 --move 0.03,0,0,0,0.1@box:0.2,-1,-1,1,1,1 >bar.fem
    for solver in "${SOLVERS[@]}"; do
        femstep --solver "$solver" --gravity 0,0,0 --frames 20 --threads 1 bar.fem >take.fem
        [ "$(last pieces <take.fem)" = 2 ]
        within "$(last volume <take.fem)" 0.002 0.2%
    done
}

@test "solvers refuse what makes no sense" {
    block 1 1 1 0.1 | femassemble >cube.fem
    refuses 2 "nothing to do" femstep --solver newton --integrator baraff-witkin cube.fem
    refuses 2 "solves nothing" femstep --solver xpbd --integrator verlet cube.fem
    refuses 2 "must converge" femstep --static --iterations 3 cube.fem
    femassemble --material clay cube.fem >clay.fem
    refuses 2 "as dents" femstep --solver xpbd --iterations 5 clay.fem
    femassemble --model springs cube.fem >springs.fem
    refuses 2 "needs the strain energy" femstep --solver local springs.fem
    meshgen sheet | mesh2shell | femassemble >sheet.fem
    refuses 2 "is a shell" femstep --solver newton sheet.fem
}
