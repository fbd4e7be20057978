load common

# fake_tetgen SCRIPT: puts a tetgen that does only this first on the PATH.
fake_tetgen() {
    mkdir -p fake
    printf '#!/bin/sh\n%s\n' "$1" >fake/tetgen
    chmod +x fake/tetgen
    PATH=$PWD/fake:$PATH
}

@test "the example in the man page runs" {
    examples mesh2tet
}

@test "a box that fits the grid is whole cubes, and a tiny overhang is ignored" {
    for height in 0.2 0.200004; do
        box_obj 0 0 0 1 $height 0.2 | mesh2tet --res 20 >beam.fem
        [ "$(info tets beam.fem) $(info nodes beam.fem)" = "1600 525" ]
        within "$(info volume beam.fem)" 0.04 1e-12
    done
    box_obj 0 0 0 1 0.20001 0.2 | mesh2tet --res 20 >beam.fem
    [ "$(info tets beam.fem)" = 2000 ]
    within "$(info volume beam.fem)" 0.040002 1e-8
}

@test "both methods keep a curved model's volume and come near --tets" {
    meshgen pot --res 24 >pot.obj
    volume=$(mesh2rigid pot.obj | info volume)
    for method in voxel tetgen; do
        mesh2tet --method $method --tets 3000 pot.obj >pot.fem
        feminfo --check pot.fem
        within "$(info tets pot.fem)" 3000 15%
        within "$(info volume pot.fem)" "$volume" 0.2%
        mesh2tet --method $method --tets 3000 <pot.obj | info tets | cmp - <(info tets pot.fem)
    done
    within "$(mesh2tet --tets 10000 pot.obj | info tets)" 10000 30%
    holds "$(mesh2tet pot.obj | info tets) < 6000"
}

@test "--tets is met on cubes, bars and plates, whose counts jump" {
    for case in 1,1,1:200 1,1,1:800 1,1,1:1400 1,0.2,0.2:1000 1,0.2,0.2:2000 1,0.1,1:750; do
        meshgen box --size "${case%:*}" | mesh2tet --tets "${case#*:}" >body.fem
        within "$(info tets body.fem)" "${case#*:}" 15%
        within "$(info volume body.fem)" "$(tr , '*' <<<"${case%:*}")" 0.01%
    done
    within "$(meshgen box | mesh2tet --method tetgen --tets 750 | info tets)" 750 15%
}

@test "overlaps are joined, cavities stay empty and close parts stay apart" {
    boxes_obj 0,0,0,1,1,1 0.5,0,0,1.5,1,1 >overlap.obj
    boxes_obj 0,0,0,1,1,1 0.2,0.2,0.2,0.7,0.7,0.7 >hollow.obj
    boxes_obj 0,0,0,1,1,1 1.001,0,0,1.5,1,1 >close.obj
    for method in voxel tetgen; do
        for case in overlap:1.5:1:joined hollow:0.875:1:cavity close:1.499:2:separate; do
            IFS=: read -r name volume pieces word <<<"$case"
            mesh2tet --method $method --res 8 "$name.obj" >body.fem 2>notes
            within "$(info volume body.fem)" "$volume" 1%
            [ "$(info pieces body.fem)" = "$pieces" ]
            grep -q "$word" notes
        done
    done
}

@test "flipped faces and a hole leave a sphere's volume as it was" {
    meshgen sphere --res 32 >clean.obj
    awk '$1 == "f" && ++n > 500 && n < 506 { next }
        $1 == "f" && n * 7 % 10 < 3 { print "f", $2, $4, $3; next } 1' clean.obj >dirty.obj
    for method in voxel tetgen; do
        mesh2tet --method $method --res 8 dirty.obj >body.fem 2>notes
        within "$(info volume body.fem)" "$(mesh2rigid clean.obj | info volume)" 0.2%
        grep -q "flipped" notes
        grep -q "closed . hole" notes
    done
    grep -q "simplified, repaired" notes
}

@test "flipped triangles that lie a hair apart are stitched and turned" {
    meshgen sphere --res 16 >clean.obj
    for gap in 0.000005 0.00002 0.0005; do
        awk -v gap=$gap 'BEGIN { srand(1) } $1 == "v" { n++; x[n] = $2; y[n] = $3; z[n] = $4 }
            $1 == "f" {
                for (k = 2; k < 5; k++)
                    printf "v %.9f %.9f %.9f\n", x[$k + 0] + gap * rand(), y[$k + 0] + gap * rand(),
                        z[$k + 0] + gap * rand()
                print rand() < 0.3 ? "f -1 -2 -3" : "f -3 -2 -1"
            }' clean.obj >soup.obj
        mesh2tet --res 8 soup.obj >body.fem 2>notes
        within "$(info volume body.fem)" "$(mesh2rigid clean.obj | info volume)" 0.2%
        grep -q stitched notes
    done
}

@test "a tet that folds over its neighbour is named" {
    printf '2 4 0\n1 1 2 3 4\n2 1 3 2 5\n' >pair.ele
    for z in 0.3 -0.3; do
        printf '5 3 0 0\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 0.3 0.3 %s\n' $z >pair.node
        mesh2tet pair.node >body.fem 2>"notes$z"
    done
    grep -q '1 tet folded over a neighbour.*(number 2)' notes0.3
    [ ! -s notes-0.3 ]
}

@test "units, scale and the up axis apply, and an odd size gets a note" {
    box_obj 0 0 0 100 200 300 >part.obj
    [[ $(mesh2tet --res 3 --units mm --scale 2 --up z part.obj 2>notes | info bounds) == 0,0,-0.4,0.2,0.6,* ]]
    [ ! -s notes ]
    mesh2tet --res 3 part.obj 2>&1 >part.fem | grep -q -- "--units mm"
    within "$(box_obj 5e6 0 0 5000000.3 0.3 0.3 | mesh2tet --res 3 | info volume)" 0.027 1e-8
}

@test "sizes past the limits are refused before any work" {
    box_obj 0 0 0 1 1 1 >box.obj
    refuses 2 "--res" mesh2tet --res 100000 box.obj
    refuses 2 "takes up to --res 15" mesh2tet --res 1000 box.obj
    refuses 2 "limit" mesh2tet --res 1000 --method tetgen box.obj
    refuses 2 "not both" mesh2tet --res 4 --tets 100 box.obj
    refuses 2 "tetgen" mesh2tet --method magic box.obj
    printf '#VRML V2.0 utf8\nv 0 0 0\n' >scene.wrl
    refuses 1 "no reader for .wrl files" mesh2tet scene.wrl
    refuses 1 "encloses no volume" mesh2tet < <(meshgen sheet --res 2)
}

@test "a TetGen that is missing or fails is named, with the way round it" {
    box_obj 0 0 0 1 1 1 >box.obj
    mkdir scratch
    export TMPDIR=$PWD/scratch
    refuses 3 "tetgen is missing" env PATH=/nowhere "$(command -v mesh2tet)" --method tetgen box.obj
    grep -q -- "--method voxel" refused.err
    fake_tetgen 'kill -ALRM $$'
    refuses 3 "ran away" mesh2tet --method tetgen --res 2 box.obj
    fake_tetgen 'kill -ABRT $$'
    refuses 1 "TetGen aborted" mesh2tet --method tetgen --res 2 box.obj
    grep -q -- "--method voxel" refused.err
    fake_tetgen 'exit 0'
    refuses 1 "without writing" mesh2tet --method tetgen --res 2 box.obj
    [ -z "$(ls scratch)" ]
}

@test "a sliver among a file's tets spoils no run" {
    printf '%s\n' '5 4 0' '1 1 2 3 4' '2 1 2 4 5' '3 2 3 4 5' '4 1 2 3 6' '5 1 3 4 6' >a.ele
    for height in 1e-3 1e-6 1e-9; do
        printf '%s\n' '6 3 0 0' '1 0 0 0' '2 0.1 0 0' '3 0.1 0 0.1' "4 0 $height 0.1" \
            '5 0.05 0.1 0.05' '6 0.05 -0.1 0.05' >a.node
        mesh2tet a.node | femassemble --material steel | femplace --translate 0,0.3,0 --spin 1,2,3 --restitution 0 |
            femstep --floor 0 --frames 60 --threads 1 >run.fem
        holds "$(last energy <run.fem) < 3 && $(last ymin <run.fem) > -0.001"
    done
}

@test "tets from a file are mended with a note, or refused by number" {
    printf '%s\n' '6 3 0 0' '1 0 0 0' '2 1 0 0' '3 0 1 0' '4 0 0 1' '5 1 1 0' '6 9 9 9' >a.node
    printf '%s\n' '3 4 0' '1 1 3 2 4' '2 1 2 3 5' '3 4 1 2 3' >a.ele
    mesh2tet a.node >a.fem 2>notes
    [ "$(info tets a.fem) $(info nodes a.fem)" = "1 4" ]
    grep -q "turned 1 tet .*number 1" notes
    grep -q "1 flat tet .*number 2" notes
    grep -q "1 repeated tet .*number 3" notes
    grep -q "2 unused nodes .*is 5" notes
    printf '%s\n' '1 4 0' '7 1 2 3 8' >a.ele
    refuses 1 "tet 7 uses node 8" mesh2tet a.node
    mv a.ele a.ELE
    refuses 1 "tet 7" mesh2tet a.node
    rm a.ELE
    refuses 1 "a.ele" mesh2tet a.node
}
