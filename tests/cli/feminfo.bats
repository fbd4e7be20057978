load common

@test "the example in the man page runs" {
    examples feminfo
}

@test "totals cover every body, a key and a value to a line" {
    { block 2 1 1 0.5 | femassemble --density 8 && mesh2rigid --box 1,2,3 --density 10; } >scene.fem
    feminfo scene.fem >lines
    for line in 'bodies 2' 'nodes 12' 'tets 10' 'volume 6.25' 'mass 62' 'frames 0' 'pieces 2' \
        'rigid_bodies 1' 'bounds -0.5,-1,-1.5,1,1,1.5'; do
        grep -qx "$line" lines
    done
    awk 'NF != 2 { exit 1 }' lines
    while read -r key _; do
        grep -qF "*$key*" "$ROOT/tools/feminfo/feminfo.1.scd"
    done <lines
}

@test "a solid has a volume before it has a mass" {
    block 1 1 1 2 >tets.fem
    [ "$(info volume tets.fem) $(info mass tets.fem)" = '8 0' ]
}

@test "a recording is described as far as its last whole frame" {
    block 1 1 1 1 | femassemble | femstep --frames 5 --fps 10 >run.fem
    [ "$(info frames run.fem) $(info fps run.fem) $(info duration run.fem)" = '6 10 0.5' ]
    head -c -40 run.fem >cut.fem
    refuses 1 "cut short" feminfo --check cut.fem
    grep -qx 'frames 5' refused.out
}

@test "cracks and skin are counted" {
    box_obj 0 0 0 1 1 1 | mesh2tet --res 4 | crackmark --plane 0.5,0,0,1,0,0 | skinbind >body.fem
    [ "$(info cracks --check body.fem) $(info crack_cells body.fem) $(info open_faces body.fem)" = '1 2 0' ]
    holds "$(info skin_triangles body.fem) > $(info surface_triangles body.fem)"
}

@test "JSON has the same totals, and any name stays text" {
    block 1 1 1 1 | femassemble | femplace --name $'"quoted\\ é\n\e\xff' >body.fem
    feminfo --json body.fem >info.json
    iconv -f UTF-8 -t UTF-8 info.json >/dev/null
    [ "$(jq -r '.body_list[0].name' info.json)" = '"quoted\ é???' ]
    for key in bodies nodes tets volume mass frames pieces; do
        within "$(jq ".$key" info.json)" "$(info $key body.fem)" 1e-9
    done
    [ "$(feminfo --list body.fem | wc -l)" = 2 ]
}

@test "the history holds each command in order" {
    block 1 1 1 1 | femassemble --young=1e6 -o body.fem
    [ "$(femplace --name "it's" body.fem | feminfo --history | tail -n 2)" = \
        "femassemble --young 1e6"$'\n'"femplace --name 'it'\\''s'" ]
}
