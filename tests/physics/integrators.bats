# Every --integrator, against closed forms, CalculiX 2.20 and conservation.
load common

EXPLICIT=(euler symplectic verlet adaptive)
APEX=near:0,1,0

# oscillator OPTION...: a tet of which only the apex moves, at w^2 = 4 E / density, so at 1 Hz.
oscillator() {
    printf '4 3 0 0\n0 0 0 0\n1 1 0 0\n2 0 1 0\n3 0 0 1\n' >one.node
    printf '1 4 0\n0 0 1 2 3\n' >one.ele
    mesh2tet one.node |
        femassemble --model linear --young 9869.6044010894 --poisson 0 --density 1000 "$@" |
        femplace --pin box:-1,-1,-1,2,0,2
}

# error OPTION...: the largest in one period after release, relative to the sag g / w^2.
error() {
    femstep --fps 10 --frames 10 "$@" one.fem 2>/dev/null | femprobe --region $APEX --columns time,uy |
        awk 'NR > 1 { w = 2 * atan2(0, -1); e = ($2 * w * w / 9.81 + 1 - cos(w * $1)) ^ 2 }
             e > worst { worst = e } END { print sqrt(worst) }'
}

@test "each integrator has its order of accuracy" {
    oscillator --damping 0 >one.fem
    for row in sdirk2:2:2 verlet:2:8 backward-euler:1:64 baraff-witkin:1:64 euler:1:64 symplectic:1:64; do
        IFS=: read -r name order steps <<<"$row"
        coarse=$(error --integrator "$name" --substeps "$steps" --tolerance 1e-4)
        fine=$(error --integrator "$name" --substeps $((2 * steps)) --tolerance 1e-4)
        within "log($coarse / $fine) / log(2)" "$order" 0.05
    done
}

@test "very short implicit steps converge, down to the rounding of a float" {
    oscillator --damping 0 >one.fem
    holds "$(error --substeps 64 --tolerance 1e-7) < 0.005"
}

@test "the adaptive integrator's error falls with its tolerance" {
    oscillator --damping 0 >one.fem
    coarse=$(error --integrator adaptive --tolerance 4e-3)
    fine=$(error --integrator adaptive --tolerance 1e-3)
    within "log($coarse / $fine) / log(4)" 1 0.1
    holds "$fine < 0.02"
}

@test "Verlet and symplectic Euler are stable up to w h = 2, and a blow-up has status 4" {
    oscillator --damping 0 >one.fem
    for name in verlet symplectic; do
        femstep --integrator $name --gravity 0,-0.01,0 --fps 3.2 --substeps 1 one.fem >take.fem
        refuses 4 "raise --substeps" \
            femstep --integrator $name --gravity 0,-0.01,0 --fps 3.1 --substeps 1 one.fem
    done
}

@test "undamped forward Euler warns, and gains 1 + (w h)^2 times the energy in each step" {
    oscillator --damping 0 | femplace --velocity 0,0.1,0 >one.fem
    femstep --integrator euler --gravity 0,0,0 --substeps 2 --frames 60 one.fem 2>said >take.fem
    grep -q "gains energy" said
    within "($(last kinetic <take.fem) + $(last elastic <take.fem)) / (1000 / 24 * 0.01 / 2)" \
        "(1 + (6.2831853 / 120) ^ 2) ^ 120" 0.01%
    oscillator --damping 0.1 | femstep --integrator euler 2>said >take.fem
    [ ! -s said ]
}

@test "damping is the same under every integrator" {
    oscillator --rayleigh 0.5,0.02 >one.fem
    exact="-9.81 / 39.478418 * (1 - exp(-0.644784) * (cos(6.250014) + 0.103165 * sin(6.250014)))"
    for name in sdirk2 baraff-witkin "${EXPLICIT[@]}"; do
        femstep --integrator "$name" --frames 60 --substeps 100 one.fem >take.fem
        within "$(last uy --region $APEX <take.fem)" "$exact" 0.5%
    done
}

@test "Baraff and Witkin's step is backward Euler's, linearised" {
    block 6 1 1 0.1 | femassemble --model stvk --young 1e6 --damping 0 |
        femplace --pin box:-1,-1,-1,0,1,1 >stvk.fem
    femassemble --model linear --young 1e6 --damping 0 stvk.fem >linear.fem
    one_step() { femstep --fps 10 --frames 1 --tolerance 1e-4 --integrator "$@" | last uy; }
    linear=$(one_step backward-euler linear.fem)
    within "$(one_step baraff-witkin stvk.fem)" "$linear" 0.05%
    holds "$(one_step backward-euler stvk.fem) / $linear < 0.998"
}

@test "Verlet chooses a step at which a cantilever swings as in CalculiX" {
    block 20 4 4 0.05 |
        femassemble --model stvk --young 5e6 --poisson 0.3 --density 1000 --damping 0 |
        femplace --pin box:-1,-1,-1,1e-4,1,1 | femstep --integrator verlet --frames 18 >take.fem
    within "$(last uy --region box:0.9999,-1,-1,2,1,1 <take.fem)" -0.08206 0.05%
}

@test "a spinning, ringing block keeps its energy and angular momentum under Verlet" {
    block 4 2 2 0.05 | femassemble --young 1e5 --damping 0 |
        femplace --spin 2,9,1 --stretch 1.05,1,1 |
        femstep --integrator verlet --gravity 0,0,0 --frames 300 |
        femprobe --columns kinetic,elastic,ly >table
    read -r kinetic elastic momentum < <(sed -n 2p table)
    within "$(tail -n 1 table | awk '{ print $1 + $2 }')" "$kinetic + $elastic" 3%
    within "$(tail -n 1 table | cut -f 3)" "$momentum" 0.01%
}

@test "a tilted block lands and comes to rest under every integrator, at any thread count" {
    block 2 2 2 0.1 | femassemble --young 1e5 --damping 0.3 |
        femplace --rotate 1,0,1,15 --translate 0,0.15,0 >scene.fem
    mesh2rigid --sphere 0.03 | femplace --translate -0.3,0.2,0.1 --velocity 2,0,0 >>scene.fem
    for name in baraff-witkin "${EXPLICIT[@]}"; do
        femstep --integrator "$name" --floor 0 --frames 180 --threads 1 scene.fem >take.fem
        within "$(last ymin --body block <take.fem)" 0 5e-4
        holds "$(last speed_max --body block <take.fem) < 0.005"
    done
    femstep --integrator adaptive --floor 0 --frames 180 --threads 3 scene.fem | cmp - take.fem
}

@test "cloth that lands on its edge buckles and lies down under Baraff-Witkin and Verlet" {
    meshgen sheet --res 8 | mesh2shell --thickness 0.001 |
        femassemble --model springs --material cotton --drag 1.5 |
        femplace --rotate 0,0,1,50 --translate 0,0.5,0 >cloth.fem
    for name in baraff-witkin verlet; do
        femstep --integrator $name --floor 0 --frames 90 cloth.fem >take.fem
        within "$(last ymin <take.fem)" 0 5e-4
        holds "$(last y <take.fem) < 0.02 && $(last speed_max <take.fem) < 0.01"
    done
}

@test "the floor holds a body so soft that Verlet takes one step a frame" {
    meshgen sphere --res 12 | mesh2tet --method tetgen --tets 200 | femassemble --model influence |
        femstep --integrator verlet --floor -0.5 --frames 18 >take.fem
    within "$(last ymin <take.fem)" -0.5 1e-3
}

@test "an explicit run resumes from a checkpoint with the same step" {
    oscillator --damping 0.05 >one.fem
    femstep --integrator verlet --substeps 3 --frames 20 one.fem >whole.fem
    femstep --integrator verlet --substeps 3 --frames 8 --checkpoint saved one.fem >/dev/null
    femstep --resume saved --frames 12 </dev/null >rest.fem
    [ "$(last uy,vy <rest.fem)" = "$(last uy,vy <whole.fem)" ]
}

@test "integrators refuse what makes no sense" {
    oscillator >one.fem
    refuses 2 "takes no steps in time" femstep --static --integrator verlet one.fem
    refuses 2 "solves nothing" femstep --solver lbfgs --integrator euler one.fem
    block 1 1 1 1e-5 | femassemble --material steel >speck.fem
    refuses 2 "too stiff" femstep --integrator verlet speck.fem
}

@test "the default solver neither feeds nor drains a swing that its step resolves" {
    oscillator --damping 0 | femplace --stretch 1,1.01,1 >one.fem
    for tolerance in 0.025 0.01; do
        femstep --gravity 0,0,0 --fps 40 --frames 200 --tolerance $tolerance one.fem >run.fem
        within "$(last energy <run.fem)" "$(first energy run.fem)" 0.5%
    done
}

@test "adaptive steps follow a moving grip, and do not shrink to chase its rounding" {
    meshgen box --size 0.6,0.1,0.1 | mesh2tet --res 6 >solid.fem
    meshgen sheet --size 0.6 --res 4 | mesh2shell >shell.fem
    for body in solid shell; do
        femassemble --order 1 --material rubber $body.fem |
            femplace --pin box:-1,-1,-1,-0.299,1,1 --move 0.2,0,0,0,0.4@box:0.299,-1,-1,1,1,1 >pulled.fem
        femstep --integrator adaptive --frames 6 --threads 1 --stats pulled.fem 2>stats >take.fem
        holds "$(statistic steps_per_frame) < 2000"
        within "$(last elastic <take.fem)" "$(femstep --substeps 16 --frames 6 pulled.fem | last elastic)" 2%
    done
}

@test "a damped rod that swings on a pin stays calm in very short steps" {
    block 1 20 1 0.05 | femassemble --material steel | femplace --pin near:0,1,0 --force 0,0,100@near:0,0,0 |
        femstep --gravity 0,0,0 --substeps 400 --frames 1 >run.fem 2>notes
    [ ! -s notes ]
    # It has the work of that force.
    within "$(last kinetic run.fem)" "100 * $(last uz --region near:0,0,0 run.fem)" 25%
}
