# How high things bounce, bounded from both sides.
load common
load contact

# rebound FPS [OPTION...]: the height to which the body on stdin, whose lowest point starts 0.8 m
# above the floor, rises again, as a share of that.
rebound() {
    simulate --floor 0 --fps "$1" --frames $(($1 * 53 / 100)) "${@:2}" | last ymin,vy |
        awk '{ print ($1 + ($2 > 0) * $2 ^ 2 / 19.62) / 0.8 }'
}

# ball OPTION...: one of 0.1 m, ready to fall. The options go to femassemble.
ball() {
    meshgen sphere --radius 0.05 | mesh2tet --res 8 | femassemble "$@" | femplace --translate 0,0.85,0
}

@test "a rubber ball bounces as in fine steps, at any frame rate" {
    ball --material rubber >ball.fem
    fine=$(rebound 60 --substeps 64 <ball.fem)
    holds "$fine > 0.5 && $fine < 0.95"
    for fps in 30 60 200; do
        within "$(rebound $fps <ball.fem)" "$fine" 15%
    done
}

@test "an undamped ball keeps nearly all its speed, from soft to steel" {
    for young in 3e6 2e7 2.4e7 1e8 1e10 2e11; do
        echo $young
        within "$(ball --young $young --damping 0 | rebound 60)" 0.88 0.12
    done
}

@test "a cube's rebound changes smoothly with its stiffness" {
    before=
    for young in 5e6 1e7 2e7 2.4e7 5e7 1e8; do
        now=$(soft 0.2,0.2,0.2 4 --young $young | femplace --translate 0,0.9,0 | rebound 60)
        within "$now" "${before:-$now}" 0.15
        holds "$now > 0.3"
        before=$now
    done
}

@test "glass and steel are lively, wood and concrete dull, and clay stays down" {
    for row in 'glass 0.55 0.85' 'steel 0.3 0.7' 'wood 0.08 0.25' 'concrete 0.04 0.2' 'clay -0.01 0.01'; do
        read -r material low high <<<"$row"
        share=$(ball --material "$material" | rebound 60)
        holds "$share > $low && $share < $high"
    done
}

@test "a given restitution is the whole bounce, and a rigid body has none without one" {
    mesh2rigid --sphere 0.05 | femplace --translate 0,0.85,0 >rigid.fem
    ball --material rubber >rubber.fem
    ball --material steel >steel.fem
    for body in rigid rubber steel; do for e in 0 0.4 0.8; do
        echo $body $e
        within "$(femplace --restitution $e $body.fem | rebound 60)" "$e ^ 2" 0.04
    done; done
    within "$(rebound 60 <rigid.fem)" 0 1e-3
}

@test "stiff balls that glance off each other keep their angular momentum" {
    meshgen sphere --radius 0.05 | mesh2tet --res 6 | femassemble --material glass >ball.fem
    for speed in 1 5 30; do
        for side in -1 1; do
            femplace --translate "$((-51 * side))e-3,$((3 * side))e-2,0" --velocity "$((speed * side)),0,0" ball.fem
        done | femstep --gravity 0,0,0 --frames 3 >run.fem
        holds "$(last kinetic run.fem) < 0.9 * $(first kinetic run.fem)"
        within "$(last lz run.fem)" "$(first lz run.fem)" 0.5%
    done
}

@test "a ball that friction holds while it is squashed flat gains no energy" {
    for res in 8 10 14; do
        meshgen sphere | mesh2tet --res $res | femassemble --material jelly 2>/dev/null |
            femplace --translate 0,1,0 >scene.fem
        femstep --floor 0 --frames 60 scene.fem >run.fem
        # The greatest rise, as a share of the first energy.
        holds "$(femprobe --columns energy run.fem | awk 'NR == 2 { first = low = $1 }
            NR > 1 { if ($1 < low) low = $1; if ($1 - low > rise) rise = $1 - low }
            END { print rise / first }') < 0.03"
    done
}
