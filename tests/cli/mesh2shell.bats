load common

@test "the example in the man page runs" {
    examples mesh2shell
}

@test "quads stay whole unless they are concave or twisted, and refining shares nodes" {
    [ "$(meshgen sheet --res 4 | mesh2shell | info nodes)" = 25 ]
    [ "$(meshgen box --quads | mesh2shell --refine 2 | info nodes)" = 98 ]
    [ "$(meshgen box --quads | mesh2shell --refine 2 --triangles | info nodes)" = 98 ]
    for row in '1 0 1:4' '0.3 0 0.3:8' '1 1 1:8'; do
        printf 'v 0 0 0\nv 1 0 0\nv %s\nv 0 0 1\nf 1 2 3 4\n' "${row%:*}" | mesh2shell --refine 1 >quad.fem
        feminfo --check quad.fem | grep -x "faces ${row#*:}"
    done
}

@test "repeated, flipped and flat faces are mended with a note" {
    { box_obj 0 0 0 1 1 1 | sed 's/f 1 3 4 2/f 2 4 3 1/' && printf 'v 0.5 0 0\nf 5 6 8 7\nf 1 9 2\n'; } >box.obj
    [ "$(mesh2shell box.obj 2>notes | info hull_triangles)" = 12 ]
    grep -q "dropped 2 repeated" notes
    grep -q "turned 2 flipped" notes
}

@test "a thickness or a size that cannot be is refused" {
    meshgen sheet >sheet.obj
    refuses 2 "--thickness" mesh2shell --thickness 0 sheet.obj
    refuses 1 "in metres" mesh2shell --thickness 2 sheet.obj
    refuses 1 "at most" mesh2shell --refine 10 sheet.obj
}

@test "a hollow sphere and a hollow box have their volumes, by both methods" {
    for method in vertex front; do
        within "$(meshgen sphere --radius 0.5 --res 48 |
            mesh2shell --thickness 0.05 --extrude "$method" 2>notes | info volume)" 0.142 2%
        grep -q "0.05 m thick on average" notes
        for refine in 0 4; do
            within "$(meshgen box --quads | mesh2shell --thickness 0.1 --extrude "$method" \
                --refine "$refine" | info volume)" "1 - 0.8 ^ 3" 0.5%
        done
    done
}

@test "a model that crosses itself gets a wall and a warning, and a clean one no warning" {
    box_obj 0 0 0 1 1 1 >one.obj
    { cat one.obj && printf 'v 0.5 0.4 0.3\nv 1.5 0.4 0.4\nv 1.5 0.6 0.7\nf 9 10 11\n'; } >two.obj
    mesh2shell --extrude front one.obj 2>notes | feminfo --check
    meshgen airfoil | mesh2shell --extrude front --thickness 0.02 2>>notes | feminfo --check
    run ! grep -q warning notes
    mesh2shell --extrude front two.obj 2>notes | feminfo --check
    grep -q "warning: the surface crosses" notes
    refuses 2 "vertex" mesh2shell --extrude inward one.obj
    refuses 2 "needs --extrude" mesh2shell --steps 3 one.obj
}
