# Posing and cutting are checked in detail in tests/unit/crackmark.
load common

# solids FILE.obj: the number of edges whose sides do not pair up within their object, and the
# volume of all objects.
solids() {
    awk '/^o / { object = $2 }
        /^v / { at[++n] = $2 " " $3 " " $4; x[n] = $2; y[n] = $3; z[n] = $4 }
        /^f / {
            for (i = 2; i <= NF; i++) {
                a = $i + 0; b = $(i == NF ? 2 : i + 1) + 0; c = $2 + 0
                edges[object, at[a], at[b]]++; edges[object, at[b], at[a]]--
                volume += x[c] * (y[a] * z[b] - z[a] * y[b]) + y[c] * (z[a] * x[b] - x[a] * z[b])
                volume += z[c] * (x[a] * y[b] - y[a] * x[b])
            }
        }
        END { for (e in edges) open += edges[e] != 0; printf "%d %.9g\n", open, volume / 6 }' "$1"
}

@test "the man page's example runs" {
    examples skinbind
    feminfo --check ball.fem
}

@test "the cut bunny and pot are closed, and keep their volume" {
    for shape in 'bunny --triangles 3000' 'pot --res 24'; do
        read -ra words <<<"$shape"
        meshgen "${words[@]}" | mesh2tet --res 12 >body.fem
        femexport body.fem -o whole.obj
        crackmark --voronoi 15 body.fem | skinbind | femexport --all-faces -o cut.obj
        read -r _ whole < <(solids whole.obj)
        read -r open cut < <(solids cut.obj)
        [ "$open" = 0 ]
        within "$cut" "$whole" 0.001%
    done
}

@test "pieces that femstep has flung apart are closed, and keep their volume" {
    block 6 4 4 0.1 | femassemble --material concrete | crackmark --voronoi 6 --at 0.02 | skinbind |
        femplace --spin 0,10,5 | femstep --gravity 0,0,0 --frames 10 >flung.fem
    [ "$(info pieces flung.fem)" = 6 ]
    femexport --frame last flung.fem -o flung.obj
    read -r open volume < <(solids flung.obj)
    [ "$open" = 0 ]
    within "$volume" 0.096 0.01%
}

@test "binding before femstep, after it or not at all draws the same" {
    block 6 2 2 0.1 | femassemble --material jelly | crackmark --voronoi 3 --at 9 |
        femplace --pin box:0,0,0,0,1,1 >bar.fem
    mkdir before after never
    skinbind bar.fem | femstep --frames 5 | femexport --frame last -o before/bar.obj
    femstep --frames 5 bar.fem | skinbind | femexport --frame last -o after/bar.obj
    femstep --frames 5 bar.fem | femexport --frame last -o never/bar.obj
    cmp before/bar.obj after/bar.obj
    cmp before/bar.obj never/bar.obj
}

@test "a box of 12 triangles dents under a ball, and stays closed" {
    meshgen box --size 0.4,0.2,0.4 --res 1 | mesh2tet --res 8 | femassemble --material jelly >box.fem
    { femplace --translate 0,0.1,0 box.fem &&
        mesh2rigid --sphere 0.06 --density 8000 | femplace --translate 0,0.27,0; } |
        femstep --floor 0 --frames 8 >dent.fem
    femexport --frame last dent.fem -o fine.obj
    skinbind --refine off dent.fem | femexport --frame last -o flat.obj
    # The vertices of the box that are near the middle of its top.
    middle() {
        awk '/^o / { n++ } n == 1 && /^v / && $2 ^ 2 + $4 ^ 2 < 1e-3 && $3 > 0.05 { print $3 }' "$1"
    }
    holds "$(middle fine.obj | sort -g | head -n 1) < 0.175"
    [ -z "$(middle flat.obj)" ]
    read -r open _ < <(solids fine.obj)
    [ "$open" = 0 ]
}

@test "--refine takes a length, and refuses one that is too short or no length" {
    meshgen box --res 1 | mesh2tet --res 4 | femassemble --material concrete >box.fem
    skinbind box.fem | femexport -o own.obj
    skinbind --refine 0.5 box.fem | femexport -o fine.obj
    [ "$(grep -c '^v ' own.obj) $(grep -c '^v ' fine.obj)" = '8 50' ]
    refuses 2 'a greater length' skinbind --refine 1e-9 box.fem
    refuses 2 'auto, off' skinbind --refine 0 box.fem
}

@test "a recording that is cut short keeps its frames and fails" {
    block 2 2 2 0.1 | femassemble | femstep --frames 5 >whole.fem
    head -c -40 whole.fem >short.fem
    refuses 1 skinbind skinbind short.fem
    [ "$(femprobe --columns time refused.out | grep -vc '#')" -ge 5 ]
}

@test "another model can be the skin, in other units and wound inside out" {
    block 2 2 2 0.5 >body.fem
    box_obj 100 0 0 0 100 50 >half.obj
    refuses 1 '--scale, --units and --up' skinbind half.obj body.fem
    crackmark --voronoi 2 body.fem | skinbind half.obj --units cm | femexport --all-faces -o skin.obj
    read -r open volume < <(solids skin.obj)
    [ "$open" = 0 ]
    within "$volume" 0.5 1e-6
}

@test "a skin from before the cracks is refused until it is bound again" {
    block 4 2 2 0.1 | skinbind | crackmark --voronoi 2 >stale.fem
    refuses 1 'skinbind again' femexport stale.fem -o stale.obj
    skinbind stale.fem | femexport -o fresh.obj
}

@test "inner faces take a colour and a texture" {
    block 4 2 2 0.1 | crackmark --voronoi 2 --at 0 >marked.fem
    printf '# a b\n0 0\n1 1\n' | femplot -o chart.png
    skinbind --inner-colour 1,0.5,0 --inner-texture chart.png marked.fem | femexport --all-faces -o bar.glb
    grep -aq '"name":"[a-z_]*inner"' bar.glb
    [ "$(wc -c <bar.glb)" -gt "$(wc -c <chart.png)" ]
    grep -aq 'image/png' bar.glb
    refuses 1 'not a PNG or JPEG' skinbind --inner-texture marked.fem marked.fem
}

@test "rigid bodies pass through, and what cannot be bound is named" {
    mesh2rigid --sphere 0.1 >ball.fem
    skinbind ball.fem | feminfo --check | diff - <(feminfo ball.fem)
    block 2 2 2 0.1 >body.fem
    refuses 1 'not made of voxels' skinbind --method trilinear body.fem
    refuses 1 "named 'other'" skinbind --body other body.fem
    refuses 2 'barycentric, trilinear, nearest' skinbind --method cubic
    refuses 2 'for a model' skinbind --scale 2 body.fem
}

@test "a shell is drawn as its model, as its refined faces, or with its wall" {
    meshgen sheet --res 4 >sheet.obj
    [ "$(mesh2shell sheet.obj | skinbind | info skin_vertices)" = 25 ]
    [ "$(mesh2shell sheet.obj --refine 1 | skinbind | info skin_vertices)" = 81 ]
    mesh2shell sheet.obj --thickness 0.1 >sheet.fem
    meshgen sheet --res 9 >fine.obj
    [ "$(skinbind fine.obj sheet.fem | info skin_vertices)" = 100 ]
    within "$(skinbind --wall on sheet.fem | femexport --format obj | mesh2rigid | info volume)" 0.1 1e-6
    femexport sheet.fem -o sheet.glb
    grep -aq '"doubleSided":true' sheet.glb
    [ "$(info faces sheet.fem) $(info area sheet.fem) $(info volume sheet.fem)" = "16 1 0.1" ]
    refuses 1 "barycentric" skinbind --method nearest sheet.fem
}
