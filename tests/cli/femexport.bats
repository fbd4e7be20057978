# The numbers inside GLB, PC2 and MDD are tested in tests/unit/femexport, and the importers of other
# programs in tests/interop.
load common

# A textured box of 0.4 x 0.2 x 0.2 m that breaks in two at frame 4 as it spins and falls, and a
# ball that starts at frame 6.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    printf '# a b\n0 0\n1 1\n' | femplot --size 200x200 -o paint.png
    printf 'newmtl painted\nKd 1 1 1\nmap_Kd paint.png\n' >crate.mtl
    { printf 'mtllib crate.mtl\nusemtl painted\n' && meshgen box --size 0.4,0.2,0.2 --quads; } >crate.obj
    mesh2tet --res 6 crate.obj | femassemble --young 1e6 --density 1000 >whole.fem
    {
        crackmark --plane 0,0,0,1,0,0 --at 0.045 whole.fem | skinbind | femplace --spin 0,9,0
        mesh2rigid --sphere 0.05 --name ball | femplace --translate 0,2,0 --start 0.095
    } | femstep --frames 10 >run.fem
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/{whole,run}.fem .
    mkdir out
}

# groups FILE: for each group of an OBJ, its name, how many edges lack a partner, and its volume.
groups() {
    awk '$1 == "v" { n++; x[n] = $2; y[n] = $3; z[n] = $4 }
        $1 == "g" { g = $2 }
        $1 == "f" {
            a = $2 + 0; b = $3 + 0; c = $4 + 0
            edges[g, a, b]++; edges[g, b, c]++; edges[g, c, a]++
            volume[g] += (x[a] * (y[b] * z[c] - z[b] * y[c]) + y[a] * (z[b] * x[c] - x[b] * z[c]) \
                + z[a] * (x[b] * y[c] - y[b] * x[c])) / 6
        }
        END {
            for (edge in edges) {
                split(edge, e, SUBSEP)
                if (!((e[1], e[3], e[2]) in edges)) open[e[1]]++
            }
            for (g in volume) print g, open[g] + 0, volume[g]
        }' "$1" | sort
}

# The area of the triangles of the OBJ on standard input.
area() {
    awk '$1 == "v" { n++; for (i = 0; i < 3; i++) p[n, i] = $(i + 2) }
        $1 == "f" {
            for (i = 0; i < 3; i++) { u[i] = p[$3 + 0, i] - p[$2 + 0, i]; v[i] = p[$4 + 0, i] - p[$2 + 0, i] }
            square = 0
            for (i = 0; i < 3; i++) square += (u[i] * v[(i + 1) % 3] - v[i] * u[(i + 1) % 3]) ^ 2
            sum += sqrt(square) / 2
        }
        END { printf "%.12g", sum }'
}

# The crate in concrete, which flies into twelve pieces at frame 3.
debris() {
    femassemble --material concrete whole.fem | crackmark --voronoi 12 --at 0.03 | skinbind |
        femplace --spin 3,20,0 | femstep --frames 30
}

@test "a body at rest is its own model again: closed, textured, and in quads if asked" {
    femexport whole.fem -o out/a.obj
    [ "$(grep -c '^v ' out/a.obj)" = 8 ]
    [ "$(groups out/a.obj)" = "crate_piece0 0 0.016" ]
    grep -qx 'mtllib a.mtl' out/a.obj
    grep -qx 'usemtl painted' out/a.obj
    grep -qx 'map_Kd a_texture0.png' out/a.mtl
    cmp out/a_texture0.png "$BATS_FILE_TMPDIR/paint.png"
    [ "$(femexport whole.fem --format obj --quads | awk '$1 == "f" && NF == 5' | wc -l)" = 6 ]
    within "$(mesh2tet --res 6 out/a.obj | info volume)" 0.016 0.1%
}

@test "each piece of a broken body is a closed group, and with --all-faces the faces never change" {
    femexport run.fem --body crate --frame 0 --all-faces -o first.obj
    femexport run.fem --body crate --frame last --all-faces -o last.obj
    groups last.obj >pieces
    [ "$(cut -d ' ' -f 1,2 pieces | xargs)" = "crate_piece0 0 crate_piece1 0" ]
    within "$(awk '{ sum += $3 } END { print sum }' pieces)" 0.016 1%
    [ "$(groups first.obj)" = "crate_piece0 0 0.016" ]
    diff <(grep -E '^(f|vt) ' first.obj) <(grep -E '^(f|vt) ' last.obj)
    [ "$(grep -c ^newmtl last.mtl)" = 2 ]
}

@test "an unbroken body is one closed surface, and its inner faces come with the crack" {
    femexport run.fem --body crate -o out/s.obj
    [ "$(groups out/s_0000.obj)" = "crate_piece0 0 0.016" ]
    [ "$(grep -l '^usemtl inner' out/*.obj | head -n 1)" = out/s_0004.obj ]
    [ "$(groups out/s_0010.obj | cut -d ' ' -f 1,2 | xargs)" = "crate_piece0 0 crate_piece1 0" ]
    within "$(area <out/s_0000.obj)" 0.4 1e-9
    within "$(area <out/s_0010.obj)" 0.48 1%
    [ "$(femexport run.fem --frame 2 --format ply | grep -am1 '^element face')" = \
        "element face $(grep -c '^f' out/s_0002.obj)" ]
}

@test "a cracked shell is closed before it breaks, and after" {
    meshgen sphere --radius 0.1 --res 12 | mesh2shell --thickness 0.005 --extrude vertex |
        femassemble --material glass | crackmark --voronoi 5 --at 0.02 | femplace --spin 0,9,0 |
        femstep --frames 4 | skinbind | femexport -o out/s.obj
    [ "$(groups out/s_0001.obj | cut -d ' ' -f 2)" = 0 ]
    [ "$(groups out/s_0004.obj | cut -d ' ' -f 2 | xargs)" = "0 0 0 0 0" ]
    [ "$(grep -l '^usemtl inner' out/*.obj | head -n 1)" = out/s_0002.obj ]
}

@test "in a cache, inner faces have no area until their crack opens" {
    femexport run.fem --body crate -o a.pc2
    count=$(grep -c '^v ' a.obj)
    for frame in 0 3 4 10; do
        found=$({
            od -v -An -tf4 -w12 -j$((32 + 12 * count * frame)) -N$((12 * count)) a.pc2 | sed 's/^/v /'
            grep '^f' a.obj
        } | area)
        within "$found" "$(femexport run.fem --body crate --frame $frame --format obj | area)" 1e-6
    done
}

@test "rigid debris is a named node for each piece, in GLB, USD and VAT" {
    debris >debris.fem
    femexport debris.fem -o a.glb
    glb_json a.glb | jq -e '(has("skins") | not) and .nodes[0].name == "crate" and
        [.nodes[.nodes[0].children[]] | select(has("mesh")) | .name] == [range(12) | "crate_piece\(.)"] + ["crate_unbroken"]'
    femexport debris.fem -o a.usda
    [ "$(grep -c '^def Mesh "crate_piece[0-9]*"' a.usda)" = 12 ]
    [ "$(grep -c 'points.timeSamples' a.usda)" = 0 ]
    [ "$(grep -c 'visibility = "invisible"' a.usda)" = 12 ]
    holds "$(wc -c <a.usda) < 3 * $(wc -c <a.glb)"
    femexport debris.fem -o a.vat
    jq -e '.mode == "rigid" and .pieces <= 24 and .height == 31 and .rotations == "a_rotations.exr"' a.vat
    femexport debris.fem --mode morph -o b.vat
    jq -e '.mode == "soft" and .vertices > 100 and .normals == "b_normals.exr"' b.vat
    femexport debris.fem --mode morph --format usda | grep -c 'points.timeSamples'
}

@test "copies of a model share their mesh and images" {
    mesh2rigid "$BATS_FILE_TMPDIR/crate.obj" >rigid.fem
    for body in rigid whole; do
        for i in 1 2 3; do femplace --translate "$i,0,0" --rotate "1,2,$i,40" $body.fem; done >three.fem
        femstep --frames 5 three.fem >falling.fem
        for take in three falling; do
            femexport $take.fem -o a.glb
            glb_json a.glb | jq -e '(.meshes | length) == 1 and (.images | length) == 1 and [.nodes[].mesh] == [0, 0, 0]'
            femexport $take.fem -o a.usda
            [ "$(grep -c 'point3f\[\] points' a.usda)" = 1 ]
            [ "$(grep -c 'references = </scene/crate>' a.usda)" = 2 ]
        done
    done
}

@test "--fps and --speed set the times and the number of frames" {
    timing() {
        femexport run.fem "$@" -o a.glb
        glb_json a.glb | jq -r '.accessors[.animations[0].samplers[0].input] | "\(.count) \(.max[0] * 120 | round)"'
    }
    [ "$(timing --fps 24)" = "5 20" ]
    [ "$(timing --speed 0.25)" = "41 80" ]
    [ "$(timing --speed 0.5 --fps 30 --frames 2,8)" = "7 24" ]
    [ "$(timing --speed 2.5 --every 2)" = "3 8" ]
    femexport run.fem --fps 24 --format usda | grep -c 'timeCodesPerSecond = 24$'
    femexport run.fem --fps 60 --format pc2 | cmp - <(femexport run.fem --format pc2)
    femexport run.fem --fps 24 -o out/s.obj
    [ "$(echo out/*.obj)" = "$(echo out/s_000{0..4}.obj)" ]
    femexport run.fem --frame 5 --format obj | diff - <(grep -v ^mtllib out/s_0002.obj)
}

@test "a retimed take is what a faster recording has, at any rate of spin" {
    for spin in 20 50; do
        for maker in "mesh2rigid" "mesh2tet --res 2 | femassemble --material steel"; do
            meshgen box --size 0.2 | eval "$maker" | femplace --spin 0,$spin,0 --velocity 1,0,0 >box.fem
            femstep --gravity 0,0,0 --fps 40 --frames 8 box.fem >fine.fem
            femstep --gravity 0,0,0 --fps 10 --frames 2 box.fem | femexport --fps 40 -o out/s.obj
            for frame in 1 3 6; do
                femexport fine.fem --frame $frame --format obj | paste - <(grep -v ^mtllib out/s_000$frame.obj) |
                    awk '$1 == "v" { n++; for (i = 2; i <= 4; i++) if (($i - $(i + 4)) ^ 2 > 0.002 ^ 2) bad = 1 }
                        END { exit bad || n < 8 }'
            done
        done
    done
}

@test "between two frames, pieces keep their volume and are closed" {
    debris | femexport --frames 0,4 --speed 0.25 -o out/s.obj
    for frame in 06 09 10 15; do
        read -r open volume < <(groups out/s_00$frame.obj | awk '{ n += $2; v += $3 } END { print n, v }')
        [ "$open" = 0 ]
        within "$volume" 0.016 0.01%
    done
    [ "$(grep -l '^usemtl inner' out/*.obj | head -n 1)" = out/s_0009.obj ]
}

@test "a frame is where the simulation says, less the origin" {
    mean_height() {
        femexport run.fem --body ball --frame 9 --format obj "$@" |
            awk '$1 == "v" { if (!n++ || $3 < low) low = $3; if (n == 1 || $3 > high) high = $3 }
                END { printf "%.9f", (low + high) / 2 }'
    }
    height=$(femprobe --body ball --columns y run.fem | sed -n 11p)
    within "$(mean_height)" "$height" 1e-7
    within "$(mean_height --origin 0,2,0)" "$height - 2" 1e-7
}

@test "a sequence is numbered by frame, and has a body only once it has started" {
    femexport run.fem --frames 2,last --every 3 -o out/s.obj
    [ "$(echo out/*.obj)" = "out/s_0002.obj out/s_0005.obj out/s_0008.obj" ]
    [ "$(grep -l '^o ball' out/*.obj)" = out/s_0008.obj ]
    femexport run.fem --frame 8 --format obj | diff - <(grep -v ^mtllib out/s_0008.obj)
    femexport run.fem --frames 0,1 -o out/p.ply
    [ "$(echo out/*.ply)" = "out/p_0000.ply out/p_0001.ply" ]
}

@test "it reports the size of what it wrote, and an error" {
    for format in glb pc2 mdd obj ply usda vat pvd vtu node msh mtx; do
        rm -f out/*
        femexport run.fem -o "out/a.$format" 2>report
        files=(out/*)
        grep -qE "in ${#files[@]} files?, $(cat out/* | wc -c) bytes; largest position error [0-9.e-]+ m$" report
        holds "$(awk 'END { print $(NF - 1) }' report) < 0.001"
        cksum out/* >sums
        femexport -o "out/a.$format" <run.fem
        cksum out/* | diff - sums
    done
}

@test "a GLB has the mode that is asked for, the texture, and the ball as a node" {
    femexport run.fem --mode bones -o bones.glb
    glb_json bones.glb | jq -e '[.skins[].name] == ["crate", "crate_unbroken"] and (.skins[0].joints | length) >= 2
        and (.images | length) == 1 and .materials[0].name == "painted"
        and (.nodes[] | select(.name == "ball") | has("skin") | not)
        and .accessors[.animations[0].samplers[0].input].count == 11'
    femexport run.fem --mode morph --tolerance 1e-5 -o morph.glb 2>report
    glb_json morph.glb | jq -e '(has("skins") | not) and (.meshes[0].primitives[0].targets[0] | has("NORMAL"))'
    holds "$(awk 'END { print $(NF - 1) }' report) < 1.2e-5"
    femexport run.fem --mode bones --bones 2 --tolerance 1e-7 -o few.glb 2>report
    grep -q 'crate: 2 bones, which miss the tolerance' report
    femexport whole.fem >still.glb
    glb_json still.glb | jq -e 'has("animations") or has("skins") | not'
}

@test "--every keeps the speed" {
    femexport run.fem --every 5 -o a.glb
    within "$(glb_json a.glb | jq '.accessors[.animations[0].samplers[0].input].max[0]')" "10 / 60" 1e-7
    femexport run.fem --every 5 -o a.usda
    grep -q 'timeCodesPerSecond = 12$' a.usda
}

@test "--all-faces keeps the cracks that are still shut, unless they are trimmed" {
    primitives() {
        femexport run.fem "$@" -o a.glb && glb_json a.glb | jq '.meshes[0].primitives | length'
    }
    [ "$(primitives --frames 0,2)" = 1 ]
    [ "$(primitives --frames 0,2 --all-faces)" = 2 ]
    [ "$(primitives --frames 0,2 --all-faces --trim)" = 1 ]
    [ "$(primitives --all-faces --trim)" = 2 ]
    refuses 2 "needs --all-faces" femexport --trim </dev/null
}

@test "a cache starts with the vertices of its OBJ" {
    femexport run.fem --body crate --all-faces -o a.pc2
    count=$(grep -c '^v ' a.obj)
    [ "$(od -An -tu4 -j16 -N4 a.pc2 | xargs)" = "$count" ]
    [ "$(wc -c <a.pc2)" = $((32 + 11 * 12 * count)) ]
    od -v -An -tf4 -w12 -j32 -N$((12 * count)) a.pc2 | paste - <(grep '^v ' a.obj) |
        awk '{ for (i = 1; i <= 3; i++) if (($i - $(i + 4)) ^ 2 > 1e-14) exit 1 }'
}

@test "the tets come back through mesh2tet" {
    for format in node msh; do
        femexport whole.fem -o "a.$format"
        mesh2tet "a.$format" >back.fem
        [ "$(info tets back.fem)" = "$(info tets whole.fem)" ]
        within "$(info volume back.fem)" 0.016 1e-9
    done
    femexport run.fem --frame last -o broken.node
    [ "$(mesh2tet broken.node | info tets)" = "$(info tets whole.fem)" ]
}

@test "K ignores a translation, and M holds the mass" {
    cat whole.fem whole.fem | femexport -o a.mtx
    [ "$(awk 'NR == 3 { print $1 }' a.mtx)" = $((6 * $(info nodes whole.fem))) ]
    awk 'NR == 3 { promised = $3 }
        NR > 3 { if ($1 < $2) exit 1; sum[$1] += $3; if ($1 != $2) sum[$2] += $3 }
        END { for (row in sum) if (sum[row] ^ 2 > 1e-12) exit 1; exit NR - 3 != promised }' a.mtx
    within "$(awk 'NR > 3 { sum += $3 } END { print sum / 3 }' a_mass.mtx)" 32 1e-4
    block 1 1 1 1 >bare.fem
    refuses 1 femassemble femexport bare.fem -o b.mtx
}

@test "names stay text, and stay apart" {
    femplace --name $'1 "a\\b" <&> #\xc3\xa9' whole.fem >one.fem
    cat one.fem one.fem >two.fem
    femexport two.fem -o a.glb
    [ "$(glb_json a.glb | jq -r '.nodes[1].name')" = $'1 "a\\b" <&> #\xc3\xa9_2' ]
    femexport two.fem -o a.obj
    grep -Fxq $'o 1_"a_b"_<&>__\xc3\xa9_2' a.obj
    femexport two.fem -o a.usda
    grep -Fq $'name = "1 \\"a\\\\b\\" <&> #\xc3\xa9"' a.usda
    [ "$(grep -E '^def Mesh "[A-Za-z_][A-Za-z0-9_]*" \($' a.usda | sort -u | wc -l)" = 2 ]
    femexport two.fem -o '-"R&D".pvd'
    grep -Fq 'file="-&#34;R&#38;D&#34;_0000.vtu"' ./-*.pvd
    femexport two.fem -o '-"R&D".vat'
    [ -s "./$(jq -r .positions ./-*.vat)" ]
    refuses 2 "printable" femexport two.fem -o $'a\nb.obj'
}

@test "a model beside the output is never replaced" {
    cp "$BATS_FILE_TMPDIR"/crate.obj out
    refuses 2 "would replace out/crate.obj" femexport run.fem -o out/crate.pc2
    cmp out/crate.obj "$BATS_FILE_TMPDIR/crate.obj"
    [ "$(ls out)" = crate.obj ]
    refuses 2 "needed for another file" femexport run.fem --format pc2 -o out/a.obj
}

@test "a recording that breaks off gives nothing, unless it is salvaged" {
    head -c -100 run.fem >cut.fem
    for format in glb pc2 obj usda vat pvd node; do
        refuses 1 "--salvage exports the 10 whole frames" femexport cut.fem -o "out/a.$format"
    done
    refuses 1 "cut short" femexport cut.fem --frame 0 -o out/a.obj
    [ -z "$(ls -A out)" ]
    femexport cut.fem --salvage --format pc2 | cmp - <(femexport run.fem --frames 0,9 --format pc2)
    femexport cut.fem --salvage --frame last --format ply | cmp - <(femexport run.fem --frame 9 --format ply)
}

@test "a full disk leaves no file, and the old one whole" {
    limited() {
        (ulimit -f 4 && femexport run.fem "$@")
    }
    for format in glb pc2 mdd obj ply usda vat pvd node msh mtx; do
        echo old >"out/a.$format"
        refuses 3 "cannot write" limited -o "out/a.$format"
        [ "$(ls -A out)" = "a.$format" ]
        [ "$(cat out/*)" = old ]
        rm out/*
    done
    refuses 3 "set TMPDIR" env TMPDIR=absent femexport run.fem -o out/a.glb
}

@test "a request that cannot be met says why" {
    refuses 2 "names no format" femexport run.fem -o a.fbx
    refuses 2 "is not one of" femexport run.fem --format fbx
    refuses 2 "--frame N" femexport run.fem --format obj
    refuses 2 "several files" femexport run.fem --format pvd
    refuses 2 "whole number" femexport run.fem --frame -1
    refuses 2 "comes after" femexport run.fem --frames 5,2
    refuses 2 "give one" femexport run.fem --fps 24 --every 2
    refuses 2 "only recorded frames" femexport run.fem --speed 0.5 -o out/a.pvd
    refuses 2 "for each recorded one" femexport run.fem --speed 1e-9
    refuses 2 "--fps" femexport run.fem --fps 0
    refuses 1 "the last is 10" femexport run.fem --frame 11
    refuses 1 "femstep" femexport whole.fem --frame 1
    refuses 1 "no body is named 'cart'" femexport run.fem --body cart
    refuses 1 "no body has started" femexport run.fem --body ball --frame 0
    refuses 1 "no tetrahedra" femexport run.fem --body ball --format msh
}

@test "bake.sh goes from a model to a GLB, and spares the model" {
    femexport whole.fem -o 'my model.glb'
    cp 'my model.glb' before
    RES=4 FRAMES=20 "$ROOT/pipelines/bake.sh" 'my model.glb'
    cmp 'my model.glb' before
    glb_json 'my model-baked.glb' | jq -e '(.animations | length) == 1 and (.images | length) == 1'
    refuses 1 absent.obj "$ROOT/pipelines/bake.sh" absent.obj out/a.glb
    refuses 1 putty env MATERIAL=putty "$ROOT/pipelines/bake.sh" 'my model.glb' out/a.glb
    refuses 2 usage "$ROOT/pipelines/bake.sh"
    [ -z "$(ls -A out)" ]
}

@test "the man page's example runs" {
    examples femexport
}

# CalculiX itself runs such decks in tests/interop.
@test "a CalculiX deck has the mesh, the supports, and loads that add up" {
    block 4 1 1 0.1 | femassemble --order 2 --model linear --young 1e9 |
        femplace --pin box:-1,-1,-1,1e-6,1,1 --force 0,-7,0@box:0.399999,-1,-1,1,1,1 \
            --pressure 300@box:-1,0.099999,-1,1,1,1 >scene.fem
    femexport scene.fem -o job.inp
    rows() { awk -F , -v card="$1" '/^\*/ { on = $1 == card; next } on' job.inp; }
    [ "$(rows '*ELEMENT' | awk -F , 'NF == 11' | wc -l)" = 20 ]
    [ "$(rows '*BOUNDARY' | wc -l)" = 27 ]
    [ "$(rows '*DLOAD' | grep -c ',P[1-4],3.0*e+02$')" = 8 ]
    within "$(rows '*CLOAD' | awk -F , '$2 == 2 { sum += $3 } END { print sum }')" -7 1e-6
    mesh2rigid --sphere 1 >ball.fem
    refuses 1 'no solid or shell' femexport ball.fem -o ball.inp
}

@test "ParaView's files leave out a rope, which is only drawn" {
    mesh2rigid --sphere 0.1 | femplace --rope 0,0,0,0,1,0 | femstep --frames 1 | femexport -o run.pvd
    [ "$(grep -c '<DataSet' run.pvd)" = 2 ]
}

@test "a grid marks the fragments whose stress is unknown" {
    meshgen box --size 0.2,0.1,0.1 | mesh2tet --res 4 | femassemble --material concrete |
        crackmark --plane 0,0,0,1,0,0 --at 0.04 | femstep --frames 6 >cut.fem
    for frame in 0 6; do
        femexport cut.fem --frame $frame -o "f$frame.vtu"
        # The distinct values, past the count of bytes.
        sed -n 's/.*"has_stress"[^>]*>\(.*\)<.*/\1/p' "f$frame.vtu" | base64 -d |
            od -An -v -j8 -tu1 -w1 | sort -u | tr -d ' ' >"values$frame"
    done
    [ "$(cat values0)" = 1 ]
    [ "$(cat values6)" = 0 ]
}
