# The cells, faces and collision mesh themselves are checked in tests/unit/crackmark.
load common

setup_file() {
    block 10 4 4 0.1 >"$BATS_FILE_TMPDIR/bar.fem"
}

# mark OPTION...: marks the bar, 1 x 0.4 x 0.4, and prints the report.
mark() {
    crackmark "$@" "$BATS_FILE_TMPDIR/bar.fem" -o marked.fem 2>&1
}

@test "the man page's examples run" {
    examples crackmark
    feminfo --check block.fem
    feminfo --check bar.fem
}

@test "it reports cells, faces and triggers" {
    mark --plane 0.5,0,0,1,0,0 >report
    grep -F '2 cells of 400 to 400 tets' report
    grep -F "crack 1 (plane): 32 faces, which open at the material's strength" report
    mark | grep -F ': 12 cells'
}

@test "triggers go with the patterns before them, or all with those after" {
    local a=(--plane '0.3,0,0,1,0,0') b=(--plane '0.5,0,0,1,0,0') c=(--plane '0.7,0,0,1,0,0')
    mark "${a[@]}" "${b[@]}" --at 2 "${c[@]}" --threshold 0.01 >after
    mark --at 2 "${a[@]}" "${b[@]}" --threshold 0.01 "${c[@]}" >before
    cmp before after
    [ "$(grep -c 'at 2 s' after)" = 2 ]
    grep 'crack 3 .* displacement of 0.01 m' after
    mark "${a[@]}" --strength material "${b[@]}" --strength 5e5 | grep 'crack 2 .* 500000 Pa'
}

@test "points along one side cut half way in, and a ring of them right through" {
    printf '\xef\xbb\xbf# top\r\n0.5,0.4,0.4\r\n0.5 0.4 0\r\n0.5 0.4 0.2\r\n' >top.txt
    mark --points top.txt | grep ': 16 faces'
    mark --points top.txt --depth 0.1 | grep ': 8 faces'
    printf 'Z;X;Y\n0,4;0,5;0,4\n0;0,5;0,4\n;;\n0,2;0,5;0,4\n' >top.csv
    mark --points top.csv | grep ': 16 faces'
    printf '"name","x","y","z"\n"a, b","0.5","0.4","0.4"\n,0.5,0.4,0\nc,0.5,0.4,0.2\n' >named.csv
    mark --points named.csv | grep ': 16 faces'
    echo 'd,#DIV/0!,0,0' >>named.csv
    refuses 1 "line 5: column 'x': '#DIV/0!'" crackmark --points named.csv
    printf '0.5 %s\n' '0 0' '0.4 0' '0 0.4' '0.4 0.4' >ring.txt
    mark --points ring.txt | grep ': 32 faces'
    echo 0.5 0.4 0.2 >one.txt
    mark --points one.txt | grep ': 2 cells'
}

@test "a closed line cuts out a plug" {
    mark --line 0.2,0.4,0.1,0.6,0.4,0.1,0.6,0.4,0.3,0.2,0.4,0.3,0.2,0.4,0.1 --depth 1 |
        grep '2 cells of 160 to 640 tets'
}

@test "a closed cutter cuts out its shape, and a sheet cuts as far as it reaches" {
    box_obj 0.2 0.1 0.1 0.6 0.3 0.3 >inside.obj
    mark --cutter inside.obj | grep '2 cells of 80 to 720 tets'
    printf 'v 0.5 %s\n' '0.2 -1' '0.2 1' '1 1' '1 -1' >sheet.obj
    echo 'f 1 2 3 4' >>sheet.obj
    mark --cutter sheet.obj | grep ': 16 faces'
    printf 'v %s\n' '-1 -1 0.2' '2 -1 0.2' '0.5 9 0.2' >>sheet.obj
    echo 'f 5 6 7' >>sheet.obj
    mark --cutter sheet.obj | grep 'crack 2 (cutter): 80 faces'
}

@test "--anywhere makes cells of 15 to 40 tets, up to a bound" {
    cells=$(mark --anywhere | awk '/cells/ { print $4 }')
    holds "800 / $cells >= 15 && 800 / $cells <= 40"
    mark --anywhere --max-cells 5 | grep ': 5 cells'
}

@test "the seed alone decides the pattern" {
    mark --voronoi 9 --seed 1 >one
    mv marked.fem first.fem
    mark --voronoi 9 --seed 1
    cmp first.fem marked.fem
    mark --voronoi 9 --seed 2 >two
    run ! cmp -s one two
}

@test "it works before or after femassemble, and leaves rigid bodies alone" {
    mesh2rigid --sphere 0.1 >ball.fem
    crackmark "$BATS_FILE_TMPDIR/bar.fem" ball.fem | femassemble >scene.fem
    feminfo --check scene.fem
    diff <(feminfo --body sphere scene.fem) <(feminfo ball.fem)
    femassemble "$BATS_FILE_TMPDIR/bar.fem" | crackmark | feminfo --check
    refuses 1 'only solid bodies' crackmark ball.fem
}

@test "a later --unbreakable amends earlier cracks" {
    mark --plane 0.5,0,0,1,0,0
    crackmark --unbreakable box:0,0,0,1,0.2,1 marked.fem 2>&1 >amended.fem | grep ': 16 faces'
    refuses 1 'leaves nothing' crackmark --unbreakable all marked.fem
}

@test "it warns of a material without strength and of a stale skin" {
    femassemble --young 1e6 "$BATS_FILE_TMPDIR/bar.fem" | skinbind | crackmark 2>report >marked.fem
    grep 'has no strength' report
    grep 'skinbind again' report
}

@test "a pattern that misses names the body's bounds" {
    local bar=$BATS_FILE_TMPDIR/bar.fem bounds='spans 0,0,0 to 1,0.4,0.4'
    refuses 1 "$bounds" crackmark --plane 5,0,0,1,0,0 "$bar"
    refuses 1 "$bounds" crackmark --plane 1,0,0,1,0,0 "$bar"
    refuses 1 "$bounds" crackmark --plane 1e308,0,0,1e308,1e308,0 "$bar"
    refuses 1 "$bounds" crackmark --line 1e300,0,0,0,0,0 "$bar"
    refuses 1 "$bounds" crackmark --radial 50,0,0 "$bar"
    refuses 1 'inside --within' crackmark --voronoi 5 --within sphere:9,9,9,1 "$bar"
    refuses 1 'is empty' crackmark --unbreakable sphere:9,9,9,1 "$bar"
}

@test "bad options and files are named" {
    refuses 2 'px,py,pz,nx,ny,nz' crackmark --plane 1,2,3
    refuses 2 'no direction' crackmark --plane 1,2,3,0,0,0
    refuses 2 'from 2 to 4096' crackmark --voronoi 1
    refuses 2 'one trigger' crackmark --voronoi 5 --at 1 --strength 5
    refuses 2 'has no pattern' crackmark --at 1 --voronoi 5 --at 2
    refuses 2 'does not apply' crackmark --voronoi 5 --spokes 4
    refuses 2 'above 0' crackmark --threshold 0
    refuses 2 'two or more points' crackmark --line 1,2,3
    printf '1 2 3\n4 5\n' >short.txt
    refuses 1 'line 2' crackmark --points short.txt
    : >empty.txt
    refuses 1 '0 points' crackmark --points empty.txt
}

@test "a body of more parts than cells still cracks" {
    boxes_obj 0,0,0,1,1,1 2,0,0,3,1,1 4,0,0,5,1,1 >three.obj
    mesh2tet --res 20 three.obj | femassemble | crackmark --voronoi 3 --at 0 | femstep --frames 1 >run.fem
    holds "$(info pieces run.fem) > 3"
}

@test "a shell takes every pattern, and says what cannot apply to it" {
    meshgen sheet --res 12 | mesh2shell >sheet.fem
    [ "$(crackmark sheet.fem | info crack_faces)" = 264 ]
    [ "$(crackmark --plane 0.01,0,0,1,0,0 sheet.fem | info crack_faces)" = 12 ]
    [ "$(crackmark --line 0.01,0,-0.2,0.01,0,0.2 sheet.fem | info crack_faces)" = 6 ]
    [ "$(crackmark --unbreakable box:0,-1,-1,1,1,1 sheet.fem | info crack_faces)" = 126 ]
    meshgen cylinder --radius 0.3 >cutter.obj
    for pattern in "--voronoi 5:5" "--cutter cutter.obj:2"; do
        # shellcheck disable=SC2086
        femassemble sheet.fem | crackmark ${pattern%:*} --at 0 | femstep --frames 1 >take.fem
        [ "$(info pieces take.fem)" = "${pattern#*:}" ]
    done
    holds "$(crackmark --radial 0,0,0 --spokes 4 sheet.fem | info crack_faces) >= 24"
    refuses 1 "marks nothing" crackmark --plane 2,0,0,1,0,0 sheet.fem
    refuses 2 "no cells" crackmark --anywhere --at 0 sheet.fem
    refuses 2 "--splits is for" crackmark --style fine --splits 2 sheet.fem
    block 3 3 3 1 >solid.fem
    refuses 2 "are for shells" crackmark --style large solid.fem
}
