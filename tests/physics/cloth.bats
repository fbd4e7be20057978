# Cloth, and walls of springs.
load common

EDGE=box:-1,-1,-1,1,1,-0.4999
CORNERS=(--pin 'near:-0.5,0,-0.5' --pin 'near:0.5,0,-0.5')

# sheet CELLS [OPTION...]: a square metre of cloth that weighs 0.1 kg. The options go to mesh2shell.
sheet() {
    meshgen sheet --res "$1" | mesh2shell --thickness 0.001 --name cloth "${@:2}" |
        femassemble --model springs --density 100 --drag 1.5
}

# hangs OPTION...: the length of the sheet on stdin, hung upright by these pins; nan if it still moves.
hangs() {
    femplace --rotate 1,0,0,90 --translate 0,-0.5,0 "$@" | femstep --frames 45 --threads 1 >hung.fem
    holds "$(last speed_max <hung.fem) < 0.005" || { echo nan && return 1; }
    last ymin <hung.fem | awk '{ print -$1 - 0.0005 }'
}

@test "a sheet hung by its edge stretches by half its weight over its stiffness, at any resolution" {
    for cells in 10 50 100; do
        within "$(sheet $cells | hangs --pin $EDGE) - 1" "0.1 * 9.81 / (2 * 300)" 3%
    done
    within "$(sheet 20 --triangles | hangs --pin $EDGE)" 1.0016 0.1%
}

@test "a sheet hung by two corners is as long at 10, 50 and 100 cells" {
    coarse=$(sheet 10 | hangs "${CORNERS[@]}")
    for cells in 50 100; do
        within "$(sheet $cells | hangs "${CORNERS[@]}")" "$coarse" 0.6%
    done
    within "$(last pin_y <hung.fem)" 0.981 1%
}

@test "Verlet, Baraff-Witkin and the default swing a sheet alike" {
    sheet 10 | femplace "${CORNERS[@]}" >start.fem
    for integrator in verlet baraff-witkin sdirk2; do
        femstep --integrator $integrator --frames 420 start.fem >run.fem
        within "$(femprobe --columns y <run.fem | sed -n 22p)" -0.34 0.03
        within "$(last y <run.fem)" -0.515 0.005
    done
}

@test "Verlet, Baraff-Witkin and the default drape a sheet over a ball alike" {
    {
        sheet 12 | femplace --translate 0.02,0.6,0.01
        mesh2rigid --sphere 0.25 --fixed | femplace --translate 0,0.25,0
    } >start.fem
    for integrator in verlet baraff-witkin sdirk2; do
        femstep --integrator $integrator --floor 0 --frames 60 start.fem >run.fem
        within "$(last y <run.fem)" 0.275 0.02
        holds "$(last kinetic <run.fem) < 0.01"
    done
}

@test "undamped cloth falls freely for half a kilometre, and stays flat" {
    sheet 10 | femassemble --model springs --damping 0 --drag 0 | femstep --frames 600 >run.fem
    within "$(last y <run.fem)" "-9.81 * 10 ^ 2 / 2" 0.1%
    holds "$(last elastic <run.fem) < 1e-6"
}

@test "a sheet whose threads hardly stretch swings as fast as a soft one" {
    sheet 10 | femassemble --model springs --density 100 --young 1e9 --drag 1.5 | femplace "${CORNERS[@]}" |
        femstep --frames 20 >run.fem
    within "$(last y <run.fem)" -0.34 0.02
}

# strip CELLS [OPTION...]: 0.1 m long, with one more cell at each end of its clamp at x = 0.
strip() {
    awk -v n="$1" 'BEGIN {
        for (i = -1; i <= n; i++) for (k = 0; k < 3; k++) print "v", (i - 0.5) * 0.1 / (n - 0.5), 0, k * 0.1 / n
        for (i = 0; i <= n; i++) for (k = 1; k < 3; k++) print "f", 3 * i + k, 3 * i + k + 1, 3 * i + k + 4, 3 * i + k + 3
    }' | mesh2shell --units m "${@:2}"
}

droop() {
    femplace --pin "box:-1,-1,-1,$1,1,1" | femstep --static | last uy --region box:0.09999,-1,-1,1,1,1
}

# The heavy elastica drops by 0.7002 of its length when its weight is 10 times its rigidity over L^3.
@test "a clamped strip of denim droops as the heavy elastica does, whatever its thickness" {
    for mesh in '10 0.001 0.006' '30 0.001 0.002' '30 0.005 0.002'; do
        read -r cells thickness clamp <<<"$mesh"
        within "$(strip "$cells" --thickness "$thickness" |
            femassemble --material denim --bending 3.924e-4 | droop "$clamp")" -0.07002 2%
    done
}

@test "threads stop near their limit under a load that would double their length" {
    for limit in 0 0.1; do
        meshgen sheet --res 6 | mesh2shell | femassemble --material cotton --stretch-limit $limit |
            femplace --pin $EDGE --force 0,0,330@box:-1,-1,0.4999,1,1,1 |
            femstep --gravity 0,0,0 --frames 90 | last uz --region near:0,0,0.5 >"strain$limit"
    done
    holds "$(cat strain0) > 0.9"
    within "$(cat strain0.1)" 0.08 0.02
}

@test "a net's pins carry the net and a ball" {
    {
        sheet 16 | femplace "${CORNERS[@]}" --pin near:-0.5,0,0.5 --pin near:0.5,0,0.5
        mesh2rigid --sphere 0.1 --density 238.7324 --name ball | femplace --translate 0,0.5,0
    } | femstep --frames 600 --threads 1 >run.fem
    within "$(last pin_y --body cloth <run.fem)" "1.1 * 9.81" 1%
    holds "$(last y --body ball <run.fem) > -0.3"
}

@test "cloth dropped edge first ends still in a heap, with no triangles crossing" {
    meshgen sheet --res 20 --size 0.6 | mesh2shell --thickness 0.003 | femassemble --material wool |
        femplace --rotate 1,0,0.1,87 --translate 0,0.4,0 | femstep --floor 0 --frames 300 >run.fem
    holds "$(last speed_max <run.fem) < 1e-3 && $(last y <run.fem) < 0.04"
    [ "$(crossings run.fem last)" = 0 ]
}

# wall LAYERS THICKNESS: a strip of that, whose material has a Young's modulus of 1e9.
wall() {
    strip 20 --thickness "$2" --extrude front 2>/dev/null |
        femassemble --model springs --layers "$1" --young 1e9 --density 1000
}

@test "a wall of one or two layers stretches as its thickness, and bends as the cube of that" {
    for layers in 1 2; do
        for t in 0.001 0.002; do
            wall $layers $t >wall.fem
            within "$(droop 0.003 <wall.fem)" "-1.5 * 9810 * 0.1 ^ 4 / (1e9 * $t ^ 2)" \
                $((layers == 1 ? 1 : 20))%
            within "$(femplace --pin box:-1,-1,-1,0.003,1,1 --move 1e-5,0,0,0,1@box:0.09999,-1,-1,1,1,1 \
                wall.fem | femstep --static --gravity 0,0,0 | last elastic)" \
                "1e9 * $t * 0.01 / 0.0974 * 1e-10 / 2" 10%
        done
    done
}

@test "a hollow ball of two layers bounces with no gain of energy, and resumes to the same end" {
    meshgen sphere --res 16 --radius 0.15 | mesh2shell --thickness 0.02 --extrude front 2>/dev/null |
        femassemble --model springs --layers 2 --material rubber |
        femplace --translate 0,0.4,0 >ball.fem
    femstep --floor 0 --frames 60 ball.fem >run.fem
    femprobe --columns kinetic,elastic,potential <run.fem |
        awk 'NR == 2 { first = $3 } NR > 2 && $1 + $2 + $3 > 1.001 * first { exit 1 }'
    within "$(last volume <run.fem)" "$(info volume ball.fem)" 1%
    femstep --floor 0 --frames 16 --checkpoint saved ball.fem >first.fem
    [ "$(femstep --resume saved --frames 44 | last y,elastic)" = "$(last y,elastic <run.fem)" ]
}

@test "cloth gives the same bytes on more threads" {
    sheet 20 | femplace --rotate 1,0,0.2,60 --translate 0,0.5,0 >start.fem
    femstep --floor 0 --frames 20 --threads 1 start.fem >one.fem
    femstep --floor 0 --frames 20 --threads 3 start.fem | cmp - one.fem
}

@test "options of cloth are refused where they mean nothing" {
    meshgen sheet --res 2 | mesh2shell >sheet.fem
    block 1 1 1 1 >tets.fem
    refuses 2 'a fabric is for' femassemble --material silk tets.fem
    refuses 2 'a fabric is for' femassemble --material silk --model corotated sheet.fem
    refuses 2 'are for a shell with' femassemble --stretch-limit 0.1 sheet.fem
    refuses 1 'need an inner wall' femassemble --model springs --layers 2 sheet.fem
    refuses 2 'is for solids' femassemble --model influence sheet.fem
}
