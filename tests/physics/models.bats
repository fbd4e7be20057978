# Deformed starts, shared pressure, springs and the jiggle model.
load ../cli/common

cube() {
    block 4 4 4 0.25 | femassemble "$@"
}

# recovers FILE: its last frame has the unit cube's volume. A tet that is flat or inverted would
# carry a stress of the order of Young's modulus.
recovers() {
    within "$(last volume <"$1")" 1 1%
    holds "$(last stress_max <"$1") < 0.02 * ${2:-3e5}"
}

@test "a flattened, mirrored, collapsed or scrambled cube regains its shape" {
    for model in stvk neohookean corotated; do
        for start in '--stretch 1,0,1' '--stretch -1,1,1' '--stretch 0,0,0' --scramble \
            '--scramble --seed 2'; do
            echo "$model $start"
            # shellcheck disable=SC2086 # the options are separate words
            cube --model "$model" | femplace $start | femstep --gravity 0,0,0 --frames 90 >run.fem
            recovers run.fem
        done
    done
}

@test "scrambled jelly recovers while it falls on a floor" {
    cube --material jelly | femplace --scramble --translate 0,2,0 |
        femstep --floor 0 --gravity 0,-1,0 --frames 300 >run.fem
    within "$(last volume <run.fem)" 1 1%
    holds "$(last stress_max <run.fem) < 0.2 * 5e4"
}

@test "a stretch scales about the origin, multiplies, and leaves the rest shape alone" {
    cube --model stvk --young 1e6 --poisson 0 | femplace --stretch 0.5,1,1 |
        femplace --stretch 1.4,1,1 --rotate 0,0,1,90 --spin 0,0,3 | femstep --frames 0 >run.fem
    within "$(last volume <run.fem)" 0.7 1e-6
    within "$(last y <run.fem)" 0.35 1e-6
    within "$(last vx <run.fem)" 0 1e-6
    within "$(last elastic <run.fem)" "1e6 / 8 * (0.7 ^ 2 - 1) ^ 2" 0.001%
}

@test "pins hold a stretched body where it starts" {
    cube --model linear --young 1e6 --poisson 0 |
        femplace --stretch 1.1,1,1 --pin box:-1,-1,-1,0,2,2 --pin box:1,-1,-1,2,2,2 |
        femstep --static --gravity 0,0,0 >run.fem
    within "$(last elastic <run.fem)" "1e6 / 2 * 0.1 ^ 2" 0.01%
}

@test "a run resumed while it untangles goes on the same" {
    cube | femplace --scramble >start.fem
    femstep --frames 30 start.fem >whole.fem
    femstep --frames 3 --checkpoint saved start.fem >first.fem
    femstep --resume saved --frames 27 >rest.fem
    [ "$(last volume,elastic <rest.fem)" = "$(last volume,elastic <whole.fem)" ]
}

@test "only solids start deformed" {
    mesh2rigid --sphere 1 >ball.fem
    refuses 1 'cannot deform' femplace --scramble ball.fem
    refuses 2 'three factors' femplace --stretch 1,1 ball.fem
}
