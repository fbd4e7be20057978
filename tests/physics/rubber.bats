# Mooney-Rivlin, Ogden, fibres and the Prony series, against their closed forms.
load common

LOW_X=box:-1,-1,-1,1e-6,2,2 LOW_Y=box:-1,-1,-1,2,1e-6,2 LOW_Z=box:-1,-1,-1,2,2,1e-6
HIGH_X=box:0.999999,-1,-1,2,2,2

MOONEY=(--model mooney-rivlin --constants '3e5,1e5')
OGDEN=(--model ogden --constants '4.095e5,1.3,3e3,5,1e4,-2')

# The closed forms are of incompressible rubber. Order, Poisson's ratio, and the error that allows:
CASES=('1 0.4999 0.2%' '2 0.499 1%')

cube() {
    block 1 1 1 1 | femassemble "$@" 2>/dev/null
}

# rollers OPTION...: three faces slide on their planes.
rollers() {
    femplace --pin x@$LOW_X --pin y@$LOW_Y --pin z@$LOW_Z "$@"
}

# simple_shear AMOUNT [SECONDS]: carries the top of a linear cube along x, and holds its bottom.
simple_shear() {
    femplace --pin $LOW_Y --move "$1,0,0,0,${2:-1}@box:-1,0.999999,-1,2,2,2"
}

# tension TERMS STRETCH THIRD: Cauchy's stress in incompressible Ogden rubber, whose TERMS are
# MU,ALPHA,..., along a stretch, where the face with the THIRD stretch is free.
tension() {
    awk -v terms="$1" -v s="$2" -v t="$3" 'BEGIN { n = split(terms, c, ",")
        for (i = 1; i < n; i += 2) sum += 2 * c[i] / c[i + 1] * (s ^ c[i + 1] - t ^ c[i + 1])
        printf "%.9g", sum }'
}

# stretched X Y AXES: holds the cube at these stretches, on both faces across each of the AXES.
stretched() {
    local far=(--pin x@"$HIGH_X")
    [ "$3" = x ] || far+=(--pin 'y@box:-1,0.999999,-1,2,2,2')
    rollers --stretch "$1,$2,$(awk "BEGIN { print 1 / ($1 * $2) }")" "${far[@]}" | settle >run.fem
}

# check_law TERMS OPTION...
check_law() {
    for case in "${CASES[@]}"; do
        read -r order poisson tolerance <<<"$case"
        cube --order "$order" --poisson "$poisson" "${@:2}" >cube.fem
        stretched 2 0.7 x <cube.fem
        within "$(last sxx run.fem)" "$(tension "$1" 2 0.70710678)" "$tolerance"
        stretched 1.5 1.5 xy <cube.fem
        within "$(last syy run.fem)" "$(tension "$1" 1.5 0.44444444)" "$tolerance"
    done
    # A shear of 1.5 has the principal stretches 2 and 1/2.
    cube --order 1 "${@:2}" | simple_shear 1.5 | settle >run.fem
    within "$(last sxy run.fem)" "$(tension "$1" 2 0.5) / 2.5" 0.05%
    within "$(last pin_x --region $LOW_Y run.fem)" "-$(tension "$1" 2 0.5) / 2.5" 0.05%
}

@test "Mooney-Rivlin rubber follows its closed form in tension, equal biaxial stretch and shear" {
    check_law 6e5,2,2e5,-2 "${MOONEY[@]}"
}

@test "Ogden rubber follows its closed form in tension, equal biaxial stretch and shear" {
    check_law 4.095e5,1.3,3e3,5,1e4,-2 "${OGDEN[@]}"
}

@test "without constants both have Young's modulus, and survive a hard landing" {
    for model in mooney-rivlin ogden; do
        cube --model $model --young 1e6 | rollers --force 100,0,0@$HIGH_X --pin x@$LOW_X | settle >run.fem
        within "$(last exx run.fem)" 1e-4 0.5%
        meshgen sphere --radius 0.1 | mesh2tet --res 5 | femassemble --order 2 --model $model --material jelly |
            femplace --translate 0,0.12,0 --velocity 0,-4,0 | femstep --floor 0 --frames 30 | femprobe --columns volume >table
        within "$(tail -n 1 table)" "$(sed -n 2p table)" 3%
    done
}

@test "fibres add their stress in tension, biaxial stretch and shear" {
    fibres() { cube "${MOONEY[@]}" --poisson 0.4999 "$@"; }
    for order in 1 2; do
        fibres --order $order --fibres 1,0,0,2e6 | stretched 2 0.7 x
        within "$(last sxx run.fem)" "$(tension 6e5,2,2e5,-2 2 0.70710678) + 2e6 * (2 - 1) * 2" 0.2%
        fibres --order $order --fibres 1,0,0,2e6,0.8 | stretched 1.25 1.6 xy
        within "$(last syy run.fem)" "$(tension 6e5,2,2e5,-2 1.6 0.5)" 0.2%
        within "$(last sxx run.fem)" "$(tension 6e5,2,2e5,-2 1.25 0.5) + 1e6 * 1.5625 * 0.5625 * exp(0.8 * 0.5625 ^ 2)" 0.2%
    done
    # Fibres along y are stretched to 1.25 by a shear of 0.75.
    fibres --order 1 --fibres 0,1,0,2e6 | simple_shear 0.75 | settle >run.fem
    within "$(last sxy run.fem)" "0.75 * (8e5 + 2e6 * 0.25 / 1.25)" 0.05%
    within "$(last pin_x --region $LOW_Y run.fem)" "-$(last sxy run.fem)" 0.05%
}

@test "fibres with an exponent go slack, and a grain does not" {
    squeeze() { cube --order 2 --young 1e7 "$@" | rollers --pressure 1e3@$HIGH_X | settle | last exx; }
    within "$(squeeze --fibres 1,0,0,9e7,0)" -1e-4 0.5%
    within "$(squeeze --fibres 1,0,0,9e7)" -1e-5 0.5%
    within "$(squeeze --grain 1,0,0)" -1e-4 0.5%
    within "$(squeeze --grain 0,1,0,20 --poisson 0)" -2e-3 0.5%
}

@test "a plank bends and rings by the modulus along its grain" {
    box_obj 0 0 0 1 0.02 0.1 | mesh2tet >plank.fem
    femassemble --material wood --grain 1,0,0 plank.fem | femplace --pin $LOW_X >along.fem
    within "$(femstep --static along.fem | last uy --region $HIGH_X)" "-1.5 * 550 * 9.81 / (1e10 * 0.02 ^ 2)" 2%
    within "$(femmodes along.fem | awk '$1 == 1 { print $2 }')" "0.5596 * sqrt(1e10 * 0.02 ^ 2 / 12 / 550)" 1%
    within "$(femassemble --material wood --grain 0,0,1 --poisson 0 plank.fem | femplace --pin $LOW_X | femmodes |
        awk '$1 == 1 { print $2 }')" "0.5596 * sqrt(1e9 * 0.02 ^ 2 / 12 / 550)" 1%
}

@test "a held shear relaxes by its Prony series, at two step sizes" {
    for model in mooney-rivlin linear; do
        for fps in 10 100; do
            cube --order 1 --model $model --young 3e6 --poisson 0.25 --damping 0 --density 1 --prony 0.3,0.2,0.4,1.5 |
                simple_shear 0.5 0.1 | femstep --gravity 0,0,0 --fps $fps --frames $((2 * fps)) |
                femprobe --columns time,sxy >table
            for time in 0.1 0.3 1 2; do
                # The shear rises steadily for 0.1 s.
                term() { echo "$1 * (1 - $2 / 0.1 * (exp(0.1 / $2) - 1) * exp(-$time / $2))"; }
                tolerance=0.05%
                [ $model = linear ] || tolerance=3%
                within "$(awk -v t="$time" '($1 - t) ^ 2 < 1e-12 { print $2 }' table)" \
                    "6e5 * (1 - $(term 0.3 0.2) - $(term 0.4 1.5))" $tolerance
            done
        done
    done
}

@test "a large stretch that is held relaxes by the series, and the grip feels that" {
    for fps in 10 100; do
        cube --order 1 "${OGDEN[@]}" --damping 0 --density 1 --prony 0.3,0.2,0.4,1.5 | simple_shear 1.5 1e-3 |
            femstep --gravity 0,0,0 --fps $fps --frames $((3 * fps)) >run.fem
        femprobe --columns time,sxy run.fem >table
        at() { awk -v t="$1" '($1 - t) ^ 2 < 1e-12 { print $2 }' table; }
        lasting="0.3 * $(tension 4.095e5,1.3,3e3,5,1e4,-2 2 0.5) / 2.5"
        within "($(at 3) - $lasting) / ($(at 2) - $lasting)" "exp(-1 / 1.5)" 0.1%
        within "$(last pin_x --region $LOW_Y run.fem)" "-$(at 3)" 1.5%
    done
}

@test "a load creeps to what --static finds, and a run resumes to the same bytes" {
    box_obj 0 0 0 0.3 0.05 0.05 | mesh2tet --res 6 | femassemble --order 2 --young 2e7 --prony 0.6,0.05 --damping 1 |
        femplace --pin $LOW_X >scene.fem
    within "$(femstep --frames 140 scene.fem | last uy)" "$(femstep --static scene.fem | last uy)" 0.5%
    femstep --frames 3 --checkpoint saved scene.fem >/dev/null
    femstep --frames 6 scene.fem | femprobe --columns all | tail -n 4 >whole
    femstep --frames 3 --resume saved | femprobe --columns all | tail -n 4 | cmp - whole
}

@test "constants that make no material are refused" {
    block 1 1 1 1 >mesh.fem
    refuses 2 'for --model mooney-rivlin' femassemble --constants 1,2 mesh.fem
    refuses 2 'leave --young out' femassemble "${MOONEY[@]}" --young 1e6 mesh.fem
    refuses 2 'shear modulus' femassemble --model ogden --constants -1e5,2 mesh.fem
    refuses 2 exponents femassemble --model ogden --constants 1e5,0 mesh.fem
    refuses 2 'add up to at most' femassemble --prony 0.6,1,0.6,2 mesh.fem
    refuses 2 direction femassemble --fibres 0,0,0,1e6 mesh.fem
    refuses 2 'neither yield nor creep' femassemble --material steel --grain 1,0,0 mesh.fem
    meshgen sheet --res 2 | mesh2shell >shell.fem
    refuses 2 'are for solids' femassemble --prony 0.5,1 shell.fem
}

@test "what has relaxed stays so through a crack" {
    block 4 1 1 0.1 | femassemble --order 2 --young 1e6 --poisson 0 --density 1 --prony 0.8,0.05 |
        crackmark --plane 0.3,0,0,1,0,0 --at 1 2>notes |
        femplace --pin $LOW_X --move 0.002,0,0,0,0.1@box:0.199,-1,-1,0.201,1,1 |
        femstep --gravity 0,0,0 --fps 20 --frames 22 >run.fem
    femprobe --region box:0.05,-1,-1,0.15,1,1 --columns sxx run.fem >table
    [ "$(last pieces run.fem)" = 2 ]
    within "$(tail -n 1 table)" "$(sed -n 20p table)" 3%
}
