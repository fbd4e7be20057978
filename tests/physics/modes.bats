# femmodes: frequencies and buckling loads against references and closed forms, and its recording.
load common
load shapes

LEFT=box:-1,-1,-1,1e-6,1,1
RIGHT=box:0.999999,-1,-1,2,1,1
PI=3.14159265

# agrees TOLERANCE EXPECTED... < TABLE: the second column.
agrees() {
    local values expected
    mapfile -t values < <(tail -n +2 | cut -f 2)
    for expected in "${@:2}"; do
        within "${values[0]}" "$expected" "$1"
        values=("${values[@]:1}")
    done
}

# A steel bar of 1 x 0.02 x 0.03 m, at the default size.
bar() {
    box_obj 0 0 0 1 0.02 0.03 | mesh2tet | femassemble --material steel
}

# plate OPTION...: a steel square of side 1 and thickness 0.01, hinged along its edges.
plate() {
    meshgen sheet --res 24 "$@" | mesh2shell --thickness 0.01 | femassemble --material steel |
        femplace --pin y@box:-1,-1,-1,-0.499,1,1 --pin y@box:0.499,-1,-1,1,1,1 \
            --pin y@box:-1,-1,-1,1,1,-0.499 --pin y@box:-1,-1,0.499,1,1,1
}

@test "a beam of linear tets has CalculiX's and SciPy's frequencies, with each mass matrix" {
    block 20 4 4 0.05 | femassemble --young 5e6 | femplace --pin $LEFT >4.fem
    femmodes 4.fem | agrees 0.001% 2.372728 2.372728 10.86516 12.65800
    femmodes --mass consistent 4.fem | agrees 0.001% 2.377064 2.377064 11.52999 12.79060
    femmodes --mass reduced 4.fem | agrees 0.001% 2.378151 2.378151 11.71614 12.82436
    block 30 6 6 0.033333333333333333 | femassemble --young 5e6 | femplace --pin $LEFT >6.fem
    femmodes 6.fem | agrees 0.001% 2.299599 2.299599 10.50202 12.34293
    femmodes --mass consistent 6.fem | agrees 0.001% 2.301466 2.301466 10.79239 12.40070
    femmodes --mass reduced 6.fem | agrees 0.001% 2.301933 2.301933 10.86881 12.41526
}

@test "a default cantilever has the first five frequencies of beam theory, and their masses" {
    c="sqrt(2e11 * 0.02 ^ 2 / 12 / 7850) / (2 * $PI)"
    bar | femplace --pin $LEFT | femmodes >table
    [ "$(head -n 1 table | cut -f 1,2)" = $'# mode\thz' ]
    agrees 2% "3.516 * $c" "1.5 * 3.516 * $c" "22.034 * $c" "1.5 * 22.034 * $c" "61.697 * $c" <table
    within "$(awk '$1 == 1 { print $4 }' table)" 0.6131 1%
    within "$(awk '$1 == 4 { print $5 }' table)" 0.1883 1%
}

@test "a free bar that lies askew to the grid leaves out its rigid motions" {
    c="sqrt(3e5 * 0.02 ^ 2 / 12 / 1000) / (2 * $PI)"
    box_obj 0 0 0 1 0.02 0.03 | turned 20 30 | mesh2tet | femassemble | femmodes 2>notes |
        agrees 2% "22.373 * $c" "1.5 * 22.373 * $c" "61.673 * $c"
    grep -q '6 rigid motions' notes
}

@test "pins hold along the world's axes, between the nodes too" {
    c="sqrt(2e11 * 0.02 ^ 2 / 12 / 7850) / (2 * $PI)"
    bar | femplace --rotate 1,0,0,90 --pin z@$LEFT --pin z@$RIGHT | femmodes 2>notes | agrees 1% "$PI ^ 2 * $c"
    grep -q '3 rigid motions' notes
    bar | femplace --pin box:-1,-1,-1,0.213,1,1 | femmodes | agrees 2% "3.516 * $c / 0.787 ^ 2"
}

@test "a hinged plate of triangles or quads has Navier's frequencies, and buckles at 4 pi^2 D" {
    rigidity="2e11 * 1e-6 / 12 / 0.91"
    f="$PI / 2 * sqrt($rigidity / 78.5)"
    for faces in --quads ''; do
        # shellcheck disable=SC2086 # it may be no word
        plate $faces >plate.fem
        femmodes plate.fem | agrees 1% "2 * $f" "5 * $f" "5 * $f" "8 * $f"
        femplace --force 1,0,0@box:-1,-1,-1,-0.499,1,1 --force -1,0,0@box:0.499,-1,-1,1,1,1 plate.fem |
            femmodes --buckling --count 2 | agrees 1% "4 * $PI ^ 2 * $rigidity" "6.25 * $PI ^ 2 * $rigidity"
    done
}

@test "a default column has Euler's load, under a force, a grip or its own weight" {
    bar | femplace --pin $LEFT >column.fem
    femplace --force -1,0,0@$RIGHT column.fem | femmodes --buckling >table
    [ "$(head -n 1 table)" = $'# mode\tfactor' ]
    agrees 2% "$PI ^ 2 * 4000 / 4" "$PI ^ 2 * 9000 / 4" "9 * $PI ^ 2 * 4000 / 4" <table
    femplace --move -1e-3,0,0,0,1@$RIGHT column.fem | femmodes --buckling | agrees 2% "4 * $PI ^ 2 * 4000 / 1.2e5"
    femmodes --buckling --gravity -9.81,0,0 column.fem | agrees 2% "7.837 * 4000 / (7850 * 9.81 * 6e-4)"
}

@test "pressure follows the surface, so a ring buckles at 3 E I / R^3" {
    printf '%s\n' '0 0.098' '0.02 0.098' '0.02 0.1' '0 0.1' | lathe >ring.obj
    mesh2tet --res 16 ring.obj | femassemble --order 2 --young 2e11 --poisson 0 |
        femplace --pressure 1 --pressure -1@sphere:0.01,0,0,0.0995 --pin x | femmodes --buckling --count 2 |
        agrees 3% "2e11 * 0.002 ^ 3 / 4 / 0.099 ^ 3"
    printf '%s\n' '0 0.1' '0.02 0.1' | lathe | awk '$1 == "v" || ++faces <= 64' | mesh2shell --thickness 0.002 |
        femassemble --young 2e11 --poisson 0 >ring.fem
    femplace --pressure 1 --pin x ring.fem | femmodes --buckling | agrees 1% "2e11 * 0.002 ^ 3 / 4 / 0.1 ^ 3"
}

@test "the recording holds each shape, whose energy is that of its frequency" {
    bar | femplace --rotate 0,0,1,90 --pin $LEFT | femmodes --count 2 --frames 4 --amplitude 0.01 -o modes.fem >table
    feminfo --check modes.fem | grep -qx 'frames 9'
    femprobe --region $RIGHT --columns ux,uz modes.fem | tail -n +2 >tips
    within "sqrt(($(sed -n 2p tips | cut -f 1)) ^ 2)" 0.01 1%
    within "$(sed -n 4p tips | cut -f 1)" "-($(sed -n 2p tips | cut -f 1))" 1e-6
    within "sqrt(($(sed -n 6p tips | cut -f 2)) ^ 2)" 0.01 1%
    within "$(femprobe --columns elastic modes.fem | sed -n 3p)" \
        "4.71 / 8 * (0.01 * 2 * $PI * $(awk '$1 == 1 { print $2 }' table)) ^ 2" 1%
    femexport modes.fem -o modes.glb
    plate --quads | femmodes --count 1 --frames 1 -o - 2>table | femprobe --region near:0,0,0 --columns uy >middle
    within "$(tail -n 1 middle)" "0.06 * sqrt(2)" 0.1%
    grep -q hz table
}

@test "threads change no byte" {
    bar >bar.fem
    femmodes --threads 1 bar.fem -o one.fem >one
    femmodes --threads 3 bar.fem -o three.fem | cmp - one
    cmp one.fem three.fem
}

@test "a mesh of few unknowns gives all the modes that it has" {
    block 1 1 1 1 | femassemble | femplace --pin $LEFT | femmodes --count 50 2>notes >table
    [ "$(tail -n 1 table | cut -f 1)" = 12 ]
    grep -q 'only 12' notes
}

@test "what has no modes is refused, with the cause" {
    block 4 1 1 0.25 >mesh.fem
    femassemble --order 2 mesh.fem >body.fem
    refuses 1 femassemble femmodes mesh.fem
    cat body.fem body.fem >two.fem
    refuses 1 'choose one with --body' femmodes two.fem
    femplace --pin all body.fem >held.fem
    refuses 1 'nothing free' femmodes held.fem
    refuses 1 'nothing loads it' femmodes --buckling body.fem
    refuses 1 'move it as a whole' femmodes --buckling --gravity 0,-1,0 body.fem
    femassemble --poisson 0 mesh.fem | femplace --pin $LEFT --pressure -1@$RIGHT --pin yz@$RIGHT >pulled.fem
    refuses 1 'compress nothing' femmodes --buckling pulled.fem
    refuses 2 'needs --buckling' femmodes --gravity 0,-1,0 body.fem
    refuses 2 'need -o' femmodes --amplitude 0.01 body.fem
    meshgen sheet --res 2 | mesh2shell | femassemble --material silk >cloth.fem
    refuses 1 cloth femmodes cloth.fem
}

@test "the examples run" {
    examples femmodes
}

@test "a torque buckles a strip sideways at Prandtl's moment" {
    # One end is clamped, and the other is in a fork. The formula leaves out that the clamp stops warping.
    box_obj 0 0 0 1 0.05 0.005 | mesh2tet | femassemble --young 2e11 --poisson 0 |
        femplace --pin $LEFT --pin z@$RIGHT --torque 0,0,1@$RIGHT | femmodes --buckling --count 1 |
        agrees 5% "4.493 * sqrt(2e11 * 0.05 * 0.005 ^ 3 / 12 * 1e11 * 0.312 * 0.05 * 0.005 ^ 3)"
}
