# The standard shell problems. Each prints its answer for a mesh of so many cells; any further
# options go to mesh2shell.

# patch NU NV X Y Z: quads as OBJ, at awk expressions of u and v, which go from 0 to 1.
patch() {
    awk -v nu="$1" -v nv="$2" "BEGIN {
        pi = atan2(0, -1)
        for (j = 0; j <= nv; j++) for (i = 0; i <= nu; i++) {
            u = i / nu; v = j / nv
            printf \"v %.12f %.12f %.12f\\n\", $3, $4, $5
        }
        for (j = 0; j < nv; j++) for (i = 0; i < nu; i++) {
            n = 1 + i + j * (nu + 1)
            print \"f\", n, n + nu + 1, n + nu + 2, n + 1
        }
    }"
}

# plate_drop AXES@ CELLS: the middle of a steel plate under its weight, held along its edges.
plate_drop() {
    patch "$2" "$2" u 0 v | mesh2shell --units m --thickness 0.01 "${@:3}" |
        femassemble --model linear --young 2e11 --poisson 0.3 --density 7850 |
        femplace --pin "$1box:-1,-1,-1,1e-6,1,2" --pin "$1box:0.999999,-1,-1,2,1,2" \
            --pin "$1box:-1,-1,-1,2,1,1e-6" --pin "$1box:-1,-1,0.999999,2,1,2" |
        femstep --static --threads 1 | last uy --region near:0.5,0,0.5
}

# roof_drop CELLS: the middle of a free edge of the Scordelis-Lo roof.
roof_drop() {
    patch "$1" "$1" '25 * sin((u - 0.5) * pi * 4 / 9)' '25 * cos((u - 0.5) * pi * 4 / 9)' '50 * v' |
        mesh2shell --units m --thickness 0.25 "${@:2}" |
        femassemble --model linear --young 4.32e8 --poisson 0 --density 36 |
        femplace --pin xy@box:-99,0,-1,99,99,1e-4 --pin xy@box:-99,0,49.9999,99,99,51 \
            --pin z@near:0,25,25 |
        femstep --static --gravity 0,-10,0 --threads 1 | last uy --region near:16.07,19.15,25
}

# pinch AROUND ALONG: the motion under one of the forces on the pinched cylinder.
pinch() {
    patch "$1" "$2" '300 * sin(2 * pi * u)' '300 * cos(2 * pi * u)' '600 * v' |
        mesh2shell --units m --thickness 3 "${@:3}" |
        femassemble --model linear --young 3e6 --poisson 0.3 --density 1 |
        femplace --pin xy@box:-999,-999,-1,999,999,1e-3 --pin xy@box:-999,-999,599.999,999,999,601 \
            --pin z@near:300,0,300 --force 0,-1,0@near:0,300,300 --force 0,1,0@near:0,-300,300 |
        femstep --static --gravity 0,0,0 --threads 1 | last uy --region near:0,300,300
}

# strip_tip FORCE CELLS: U and W of a cantilever strip under end shear.
strip_tip() {
    patch "$2" 2 '10 * u' 0 v | mesh2shell --units m --thickness 0.1 "${@:3}" |
        femassemble --young 1.2e6 --poisson 0 --density 1 |
        femplace --pin box:-1,-1,-1,1e-6,1,2 --force "0,$1,0@box:9.999,-1,-1,11,1,2" |
        femstep --static --gravity 0,0,0 --threads 1 | last ux,uy --region box:9.999,-1,-1,11,1,2
}

# elastica_tip G THICKNESS CELLS: how the tip of a level strip of length 1 moves under its weight.
elastica_tip() {
    patch "$3" 2 u 0 '0.1 * v' | mesh2shell --units m --thickness "$2" "${@:4}" |
        femassemble --young "$(awk "BEGIN { print 12 * 1000 * 9.81 / ($1 * $2 ^ 2) }")" \
            --poisson 0 --density 1000 |
        femplace --pin box:-1,-1,-1,1e-6,1,2 |
        femstep --static --threads 1 | last ux,uy --region box:0.9999,-1,-1,2,1,2
}
