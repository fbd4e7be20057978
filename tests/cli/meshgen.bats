load common

# Prints the triangles, unpaired edges, Euler number and volume of the OBJ on stdin.
survey() {
    awk '$1 == "v" { x[++vertices] = $2; y[vertices] = $3; z[vertices] = $4 }
        $1 == "f" {
            faces++
            for (i = 2; i <= NF; i++) sides[($i + 0) " " ($(i == NF ? 2 : i + 1) + 0)]++
            for (i = 3; i < NF; i++) {
                a = $2 + 0; b = $i + 0; c = $(i + 1) + 0; triangles++
                volume += x[a] * (y[b] * z[c] - z[b] * y[c]) + y[a] * (z[b] * x[c] - x[b] * z[c])
                volume += z[a] * (x[b] * y[c] - y[b] * x[c])
            }
        }
        END {
            for (side in sides) {
                split(side, ends); edges += 0.5
                if (sides[side] != 1 || !((ends[2] " " ends[1]) in sides)) unpaired++
            }
            print triangles, unpaired + 0, vertices - edges + faces, volume / 6
        }'
}

bounds() {
    meshgen "$@" | mesh2rigid --fixed | info bounds
}

@test "the example in the man page runs" {
    examples meshgen
}

@test "every solid is closed and outward, coarse or fine" {
    for shape in box sphere cylinder airfoil arch pot bowl; do
        for res in 3 10 33; do
            echo "$shape $res"
            read -r _ unpaired euler volume < <(meshgen $shape --res $res | survey)
            holds "$unpaired == 0 && $euler == 2 && $volume > 0"
        done
    done
}

@test "volumes match their closed forms" {
    check() {
        within "$(meshgen "${@:2}" | survey | cut -d' ' -f4)" "$1" 0.3%
    }
    check 1 box
    check 24 box --size 2,3,4 --quads
    check "4 / 3 * 3.14159 * 8" sphere --radius 2
    check "3.14159 * 0.01 * 3" cylinder --radius 0.1 --height 3
    check "3.14159 / 2 * (0.25 - 0.09) * 0.2" arch --thickness 0.2
    check "2 * 0.680883 * 0.15" airfoil --naca 0015
}

@test "shapes lie where the man page says" {
    [ "$(bounds box)" = -0.5,-0.5,-0.5,0.5,0.5,0.5 ]
    [ "$(bounds sphere)" = -0.5,-0.5,-0.5,0.5,0.5,0.5 ]
    [ "$(bounds sheet --size 2,0,4)" = -1,0,-2,1,0,2 ]
    [ "$(bounds arch --size 2)" = -1,0,-0.2,1,1,0.2 ]
    [ "$(bounds bowl)" = -0.5,0,-0.5,0.5,0.35,0.5 ]
    [ "$(meshgen sheet --res 3 | awk '$1 == "f" && NF == 5' | wc -l)" = 9 ]
}

@test "the bunny is one closed skin of the size asked for, with its colours" {
    for wanted in 2000 20000; do
        meshgen bunny --triangles $wanted >bunny.obj
        read -r triangles unpaired euler volume < <(survey <bunny.obj)
        holds "$unpaired == 0 && $euler == 2"
        within "$triangles" $wanted 10%
        within "$volume" 0.003 5%
    done
    meshgen bunny | cmp - bunny.obj
    mesh2tet --res 8 bunny.obj 2>notes | feminfo --check
    [ ! -s notes ]
    [[ $(mesh2rigid bunny.obj | info bounds) == -0.15,0,*,0.15,0.28* ]]
    grep -q '^usemtl eye-' bunny.obj
}

@test "an impossible request is a usage error" {
    refuses 2 "bunny" meshgen
    refuses 2 "bunny" meshgen teapot
    refuses 2 "has no --radius" meshgen box --radius 1
    refuses 2 "--thickness up to" meshgen pot --thickness 1
    refuses 2 "--res 3 or more" meshgen sphere --res 2
    refuses 2 "only a sheet" meshgen box --size 1,0,1
    refuses 2 "--size" meshgen box --size 1,2
}
