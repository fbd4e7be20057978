load common

# points [OPTION...]: the vertices of the stream on stdin.
points() {
    femexport --format obj "$@" 2>/dev/null | awk '$1 == "v" { print $2, $3, $4 }'
}

# gap A B: the greatest difference between the numbers of two files that are equally long.
gap() {
    [ -s "$1" ] && [ "$(wc -l <"$1")" = "$(wc -l <"$2")" ] || return
    paste "$1" "$2" | awk '{ for (i = 1; i <= 3; i++) { d = $i - $(i + 3); if (d * d > m) m = d * d } }
        END { print sqrt(m) }'
}

# edit STATEMENTS: changes the points $1 $2 $3, at $5 $6 $7, of the lattice on stdin.
edit() {
    awk -v CONVFMT=%.15g 'NF == 7 && $4 == "#" { '"$1"' } { print }'
}

@test "the examples in the man page run, and the demo has no fold" {
    examples femwarp
    "$ROOT/pipelines/warp-bunnies.sh" 2>notes | feminfo --check
    [ ! -s notes ]
}

@test "a model is twisted by the formula, from a file or a pipe, and can then be meshed" {
    meshgen box --size 0.2,1,0.2 --res 16 >bar.obj
    femwarp bar.obj | points | awk -v OFMT=%.12g '{ a = $2 * atan2(1, 0)
        print $1 * cos(a) + $3 * sin(a), $2, $3 * cos(a) - $1 * sin(a) }' >expected
    femwarp --twist y,90 <bar.obj | tee bar.fem | points >twisted
    holds "$(gap expected twisted) < 1e-6"
    femwarp --twist y,90 <(cat bar.obj) | points | cmp - twisted
    femwarp --twist y,90 <(femwarp bar.obj) | points | cmp - twisted
    within "$(mesh2tet --res 20 bar.fem | info volume)" 0.04 3%
    mesh2shell bar.fem | feminfo --check
    [ "$(mesh2tet --res 4 bar.fem | feminfo --history | head -n 1)" = "femwarp --twist y,90" ]
}

@test "a starting lattice changes nothing, and an affine one gives that map, nodes and all" {
    meshgen sphere --res 12 >ball.obj
    mesh2tet --res 3 ball.obj | femassemble >ball.fem
    for shape in box cylinder sphere,z,2,6,4 free; do
        femwarp --new-lattice "$shape" ball.obj >start.txt
        femwarp --lattice start.txt ball.fem | femstep --frames 1 | femprobe |
            cmp - <(femstep --frames 1 ball.fem | femprobe)
        # shellcheck disable=SC2016
        { sed '/^moved/q' start.txt && sed '1,/^moved/d' start.txt | edit '$1 = 2 * $1 + $2; $3 += 1'; } >shear.txt
        femwarp --lattice shear.txt ball.fem >sheared.fem
        within "$(info volume sheared.fem)" "2 * $(info volume ball.fem)" 1e-8
        points <ball.fem | awk -v OFMT=%.12g '{ print 2 * $1 + $2, $2, $3 + 1 }' >expected
        points <sheared.fem >sheared
        holds "$(gap expected sheared) < 1e-6"
    done
}

@test "drags are met and can be saved as a lattice, and those out of reach get a note" {
    meshgen box --res 4 >box.obj
    printf '0.5 0.5 0.5  0.7 0.6 0.5\n-0.5,-0.5,-0.5,-0.5,-0.5,-0.5\n' >drags.txt
    femwarp box.obj --drags drags.txt --save-lattice saved.txt 2>notes | points >dragged
    [ ! -s notes ]
    awk '($1 - 0.7) ^ 2 + ($2 - 0.6) ^ 2 + ($3 - 0.5) ^ 2 < 1e-12 { n++ } END { exit !n }' dragged
    femwarp box.obj --lattice saved.txt | points >again
    holds "$(gap dragged again) < 1e-7"
    femwarp box.obj --new-lattice box@sphere:0,0.5,0,0.2 >local.txt
    femwarp box.obj --lattice local.txt --drag 0.5,0.5,0.5,1,1,1 2>notes >/dev/null
    grep -q "1 of 1 dragged points cannot reach" notes
}

@test "a warp that inverts elements is refused with their number" {
    block 2 1 1 1 >block.fem
    # shellcheck disable=SC2016
    femwarp --new-lattice box,2,2,2 block.fem | edit '$1 = -$1' >mirror.txt
    refuses 1 "inverts 10 of 10 tets" femwarp --lattice mirror.txt block.fem
    refuses 1 "frame 2: the warp inverts 10 of 10" femwarp --lattice mirror.txt --frames 3 block.fem
    box_obj 0 0 0 2 1 1 >box.obj
    mesh2shell --extrude front box.obj >shell.fem
    refuses 1 "6 of 6 faces" femwarp --lattice mirror.txt shell.fem
    femwarp --lattice mirror.txt box.obj 2>notes | feminfo --check
    grep -q "inside out" notes
    refuses 1 "further than" femwarp --taper x,1e300 box.obj
}

@test "what goes stale is named, and the rest follows the warp" {
    meshgen box --res 4 | mesh2tet --res 4 | femassemble | skinbind --method trilinear |
        femplace --pin box:-1,-1,-1,1,-0.49,1 >body.fem
    femwarp --twist y,30 body.fem 2>notes >twisted.fem
    grep -q "run femassemble again" notes
    feminfo --check twisted.fem
    refuses 1 femassemble femstep twisted.fem
    [ "$(info pins twisted.fem)" = 25 ]
    [ "$(info skin_vertices twisted.fem)" = "$(info skin_vertices body.fem)" ]
    femassemble twisted.fem | femstep --frames 2 | feminfo --check
    crackmark --voronoi 3 body.fem | skinbind | femwarp --twist y,30 2>notes | femassemble |
        crackmark --voronoi 3 | skinbind | feminfo --check
    grep -q "run femassemble | crackmark | skinbind again" notes
    mesh2rigid --box 1,1,1 | femwarp --taper y,0.5 2>notes | mesh2rigid | feminfo --check
    grep -q "run mesh2rigid again" notes
}

@test "a rigged model loses its clips and still runs, unless it follows one" {
    meshgen figure --rigged --triangles 500 | mesh2shell 2>/dev/null >figure.fem
    femwarp --taper y,0.5 figure.fem 2>notes | femassemble | femstep --frames 1 | feminfo --check
    grep -q "loses its clips" notes
    femassemble figure.fem | femplace --follow run >following.fem
    refuses 1 "follows a clip" femwarp --taper y,0.5 following.fem
}

@test "a joint moves with the point that it is on" {
    meshgen box --size 0.2 | mesh2tet --res 2 | femplace --ball 0.1,0.1,0.1 | femwarp --taper y,5 |
        femassemble --material steel | femstep --frames 20 >hung.fem
    within "$(last uy --region near:0.15,0.1,0.15 <hung.fem)" 0 1e-3
}

@test "a thick shell's wall is warped with it" {
    meshgen sphere --res 16 | mesh2shell --thickness 0.05 --extrude front | skinbind >shell.fem
    # shellcheck disable=SC2016
    femwarp --new-lattice box shell.fem | edit '$2 *= 3' >tall.txt
    femwarp --lattice tall.txt shell.fem >tall.fem
    feminfo --check tall.fem
    within "$(info volume tall.fem)" "3 * $(info volume shell.fem)" 1e-7
}

@test "an animation runs from the placed body to its warped rest shape" {
    meshgen box --res 6 >box.obj
    for maker in femwarp "mesh2tet --res 3" "mesh2shell --thickness 1e-7"; do
        $maker box.obj | femplace --rotate 1,2,3,40 --translate 5,0,0 >body.fem
        femwarp --bend y,40 --frames 4 body.fem >film.fem
        for at in 0:0 2:20 last:40; do
            points --frame "${at%:*}" <film.fem >frame
            femwarp --bend "y,${at#*:}" body.fem | femwarp --frames 1 | points --frame last >expected
            holds "$(gap frame expected) < 2e-6"
        done
    done
    femwarp --drag 0,0.5,0,0,0.8,0 --show --frames 3 box.obj | tee shown.fem | femexport -o shown.pc2 2>notes
    holds "$(sed -n 's/.*position error \(.*\) m.*/\1/p' notes) < 1e-6"
    [ "$(info bodies shown.fem)" = 2 ]
    femwarp --drag 0,0.5,0,0,0.8,0 --show --frames 3 --threads 3 box.obj | cmp - shown.fem
}

@test "every frame of a recording is warped, through its splits, for the body that is named" {
    {
        block 4 2 2 0.1 --name brick | femassemble --material concrete | crackmark --plane 0.2,0,0,1,0,0 --at 0.05
        mesh2rigid --sphere 0.1 --name ball | femplace --translate 2,0,0
    } | femstep --frames 8 >fall.fem
    [ "$(info pieces fall.fem)" = 3 ]
    printf 'points 2 2 2\nbox 0 0 0 1 1 1\n' >double.txt
    printf '%s\n' {0,1}\ {0,2}\ {0,1} | awk '{ print $3, $2, $1 }' >>double.txt
    femwarp --lattice double.txt fall.fem >all.fem
    for frame in 0 5 last; do
        points --frame $frame <fall.fem | awk -v OFMT=%.12g '{ print $1, 2 * $2, $3 }' >expected
        points --frame $frame <all.fem >warped
        holds "$(gap expected warped) < 1e-6"
    done
    femwarp --lattice double.txt --body brick fall.fem >one.fem
    within "$(last vy --body brick <one.fem)" "2 * $(last vy --body brick <fall.fem)" 1e-5
    within "$(last volume --body brick <one.fem)" "2 * $(last volume --body brick <fall.fem)" 1e-7
    femprobe --body ball one.fem | cmp - <(femprobe --body ball fall.fem)
    femwarp --lattice double.txt --body ball one.fem | points --frame last | cmp - warped
}

@test "files with CRLF, commas, comments, blank lines or a byte-order mark read like clean ones" {
    meshgen sphere --res 8 | femwarp >ball.fem
    # shellcheck disable=SC2016
    femwarp --new-lattice box,2,3,2 ball.fem | edit '$1 += $6 / 8' | sed 's/ *#.*//; s/^ *//; /^$/d' >lattice
    printf 'radius 0.75\nrest\n0 0 0\n0.5 0.5 0\nmoved\n0 0 0\n0.25 0.5 0\n' >wire
    printf '0 0.5 0 0 0.75 0\n0.5 0 0 0.5 0 0\n' >drags
    for kind in lattice wire drags; do
        femwarp "--$kind" $kind ball.fem | points >clean
        for change in 's/$/\r/' 's/  */,/g' 's/  */, /g' 's/  */\t/g; s/\./,/g' 's/$/ # note\n/' \
            '1s/^/\xef\xbb\xbf/' 's/^/  /; s/[a-z]/\u&/g'; do
            sed "$change" $kind >"it's@odd"
            femwarp "--$kind" "it's@odd@all" ball.fem | points | cmp - clean
        done
    done
}

@test "a wrong file is refused by line, and a wrong option by name" {
    box_obj 0 0 0 1 1 1 >box.obj
    wrong() {
        printf %b "$2" >f
        refuses 1 "f, line $3" femwarp "--$1" f box.obj
    }
    head='points 2 2 2\nbox 0 0 0 1 1 1\n'
    wrong lattice "${head}0 0 0\n\n1 0\n" 5
    wrong lattice "${head}0 0 nan\n" 3
    wrong lattice "${head}0 0 0\n" "3: the points end after 1, expected 2 x 2 x 2"
    wrong lattice "$head$(printf '0 0 0\\n%.0s' {1..9})" "11: a point too many"
    wrong lattice "${head}basis bezier\n" "3: expected bernstein or bspline"
    wrong lattice 'points 2 2 99\n' 1
    wrong lattice 'box 0 0 0 1 0 1\n' 1
    wrong lattice '# none\n0 0 0\n' "2: the lattice has no counts"
    wrong lattice "points 2 2 2\nrest\n$(printf '1 2 3\\n%.0s' {1..8})" "10: at rest, the lattice is flat"
    wrong wire 'rest\n0 0 0\n' "2: a wire ends here with no 'radius'"
    wrong wire 'radius -1\n' 1
    wrong wire 'radius 1\nmoved\n' 2
    wrong wire 'radius 1\nrest 0 0 0\n' 2
    wrong drags '0 0 0 1 1 1\n0 0 0\n' 2
    refuses 2 "x, y or z" femwarp --twist w,90 box.obj
    refuses 2 "towards itself" femwarp --bend y,y,90 box.obj
    refuses 2 "needs --frames" femwarp --twist y,90 --fps 30 box.obj
    refuses 2 "region after @" femwarp --taper y,1@cube:1 box.obj
    refuses 2 "has a region" femwarp --twist y,90 --falloff 1 box.obj
    refuses 1 "bounds are box:0,0,0,1,1,1" femwarp --twist y,90@sphere:9,9,9,1 box.obj
    refuses 2 "2 to 32" femwarp --new-lattice box,1,4,4 box.obj
    refuses 2 "--show needs" femwarp --show box.obj
    refuses 1 "no body is named" femwarp --body other box.obj
}

@test "drags are a table, and a spreadsheet's error value never drops a point" {
    meshgen box >box.obj
    femwarp box.obj --drag 0,0.5,0,0.1,0.5,0 | femexport --format obj --frame 0 >plain.obj
    printf '%s\n' note,X,Y,Z,x,y,z '"a, b",0.1,0.5,0,0,0.5,0' >drags.csv
    femwarp box.obj --drags drags.csv | femexport --format obj --frame 0 | diff - plain.obj
    printf '%s\n' 0,0.5,0,0.1,0.5,0 '#REF!,0,0,0,0,0' >drags.csv
    refuses 1 "line 2: column 1: '#REF!'" femwarp box.obj --drags drags.csv
    printf '%s\n' 'radius 1' rest '0 0 0' '#N/A 1 0' '0 2 0' >wire.txt
    refuses 1 "line 4: '#N/A 1 0'" femwarp box.obj --wire wire.txt
}
