# Reading models: what they may open, and their size and pose.
load common

SEEDS=$ROOT/tests/fuzz/mesh2tet

# size FILE [OPTION...]: the sides of the model's bounds.
size() {
    mesh2rigid --fixed "$@" | feminfo |
        awk -F '[ ,]' '$1 == "rest_bounds" { printf "%.5g %.5g %.5g\n", $5 - $2, $6 - $3, $7 - $4 }'
}

# gltf NODE: a scene of one node of the seed, each of which shows a tet with edges of 1 on the axes.
gltf() {
    sed "s/^\"scenes\".*/\"scenes\": [{\"nodes\": [$1]}],/" "$SEEDS/gltf/tets"
}

# A tet whose buffer is the side file that is named. The buffer's bytes go to tet.bin.
gltf_with_buffer() {
    sed -n 's/.*base64,\([^"]*\)".*/\1/p' "$SEEDS/gltf/tets" | base64 -d >tet.bin
    gltf 0 | sed "s|data:[^\"]*|$1|"
}

textured_obj() {
    printf '%s\n' "mtllib $1" 'v 0 0 0' 'v 1 0 0' 'v 0 1 0' 'v 0 0 1' 'vt 0 0' 'usemtl a' \
        'f 1/1 3/1 2/1' 'f 1/1 2/1 4/1' 'f 2/1 3/1 4/1' 'f 1/1 4/1 3/1'
}

picture() {
    printf '\211PNG %s\n' "$1"
}

# collada UNIT AXIS: a tet with edges of 1, 2 and 3.
collada() {
    cat <<END
<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="$1"/><up_axis>$2_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="12">0 0 0 1 0 0 0 2 0 0 0 3</float_array>
<technique_common><accessor source="#a" count="4" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="4"><input semantic="VERTEX" source="#v" offset="0"/>
<p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>
END
}

# fbx CENTIMETRES AXIS: the same tet; the axis is 1 for Y and 2 for Z.
fbx() {
    cat <<END
; FBX 7.4.0 project file
FBXHeaderExtension: {
FBXVersion: 7400
}
GlobalSettings: {
Properties70: {
P: "UpAxis", "int", "Integer", "",$2
P: "FrontAxis", "int", "Integer", "",$((3 - $2))
P: "FrontAxisSign", "int", "Integer", "",$((3 - 2 * $2))
P: "UnitScaleFactor", "double", "Number", "",$1
}
}
Objects: {
Geometry: 1, "Geometry::tet", "Mesh" {
Vertices: *12 {
a: 0,0,0,1,0,0,0,2,0,0,0,3
}
PolygonVertexIndex: *12 {
a: 0,2,-2,0,1,-4,0,3,-3,1,2,-4
}
}
Model: 2, "Model::tet", "Mesh" {
Version: 232
}
}
Connections: {
C: "OO",2,0
C: "OO",1,2
}
END
}

@test "a texture outside the model's folder is read only with --assets" {
    mkdir private model
    picture SECRET >private/photo.png
    textured_obj m.mtl >model/m.obj
    ln -s ../private/photo.png model/link.png
    ln -s ../private model/folder
    for path in ../private/photo.png "$PWD/private/photo.png" '..\private\photo.png' link.png folder/photo.png; do
        printf 'newmtl a\nmap_Kd %s\n' "$path" >model/m.mtl
        mesh2tet --res 1 model/m.obj >out.fem 2>err
        run ! grep -aq SECRET out.fem
        grep -q 'private/photo.png.*--assets DIR' err
        mesh2tet --res 1 model/m.obj --assets private -o out.fem
        grep -aq SECRET out.fem
    done
}

@test "a material file outside the model's folder is not read" {
    mkdir model
    printf 'newmtl a\nmap_Kd in.png\n' >m.mtl
    picture INSIDE >model/in.png
    textured_obj ../m.mtl >model/m.obj
    mesh2tet --res 1 model/m.obj >out.fem 2>err
    run ! grep -aq INSIDE out.fem
    grep -q 'm.mtl.*--assets DIR' err
}

@test "an author's own path is found beside the model or under --assets" {
    mkdir author model library
    picture SECRET >author/wood.png
    picture BESIDE >model/wood.png
    textured_obj m.mtl >model/m.obj
    printf 'newmtl a\nmap_Kd -s 1 1 1 -clamp on %s\n' "$PWD/author/wood.png" >model/m.mtl
    mesh2tet --res 1 model/m.obj -o out.fem
    grep -aq BESIDE out.fem
    mv model/wood.png library
    mesh2tet --res 1 --assets library model/m.obj -o out.fem
    grep -aq BESIDE out.fem
}

@test "every program refuses a buffer outside the folder, and takes --assets after the model" {
    mkdir model
    gltf_with_buffer ../tet.bin >model/m.gltf
    box_obj 0 0 0 1 1 1 | mesh2tet --res 3 >tets.fem
    femassemble tets.fem >body.fem
    femstep --frames 1 body.fem >run.fem
    while read -ra words; do
        refuses 1 'tet.bin lies outside' "${words[@]}" <body.fem
        grep -qF -- '--assets DIR' refused.err
        "${words[@]}" --assets . <body.fem >out
    done <<END
mesh2tet --res 2 model/m.gltf
mesh2shell model/m.gltf
mesh2rigid model/m.gltf
skinbind model/m.gltf
femwarp --twist y,10 model/m.gltf
femwarp --twist y,10@mesh:model/m.gltf
crackmark --cutter model/m.gltf
crackmark --voronoi 2 --within mesh:model/m.gltf
crackmark --voronoi 2 --unbreakable mesh:model/m.gltf
femplace --pin mesh:model/m.gltf
femassemble --young 1e5@mesh:model/m.gltf tets.fem
femprobe --region mesh:model/m.gltf run.fem
END
}

@test "a model on standard input reads under the working folder" {
    mkdir work
    gltf_with_buffer "$PWD/tet.bin" >m.gltf
    [ "$(size <m.gltf)" = '1 1 1' ]
    [ "$(size /dev/stdin <m.gltf)" = '1 1 1' ]
    cd work
    refuses 1 '--assets DIR' mesh2tet <../m.gltf
}

@test "Assimp too opens only what the model may read" {
    mkdir model
    gltf_with_buffer unused >/dev/null
    cat >model/old.gltf <<END
{"asset": {"version": "1.0"}, "scene": "s", "scenes": {"s": {"nodes": ["n"]}},
"nodes": {"n": {"meshes": ["m"]}},
"meshes": {"m": {"primitives": [{"attributes": {"POSITION": "p"}, "indices": "i"}]}},
"accessors": {"p": {"bufferView": "v", "componentType": 5126, "count": 4, "type": "VEC3"},
"i": {"bufferView": "v", "byteOffset": 48, "componentType": 5121, "count": 12, "type": "SCALAR"}},
"bufferViews": {"v": {"buffer": "b", "byteLength": 60}},
"buffers": {"b": {"byteLength": 60, "uri": "../tet.bin"}}}
END
    refuses 1 'tet.bin lies outside' mesh2tet model/old.gltf
    [ "$(size --assets . model/old.gltf)" = '1 1 1' ]
}

@test "a glTF has its quantised size, its skin's pose, its morph weights and its instances" {
    [ "$(gltf 0 | size)" = '1 1 1' ]
    [ "$(gltf 1 | size)" = '2 2 2' ]
    [ "$(gltf 2 | size)" = '1 4 1' ]
    [ "$(gltf 3 | size)" = '1 3 1' ]
    [ "$(gltf 4 | size)" = '1 5 1' ]
    [ "$(gltf 5 | size)" = '5 1 1' ]
    [ "$(size "$SEEDS/gltf/tets-binary")" = "$(size "$SEEDS/gltf/tets")" ]
}

@test "a glTF keeps its 16-bit UVs and a texture with a space in its name" {
    picture SPACED >'a b.png'
    gltf 1 | mesh2tet --res 1 | femassemble >a.fem
    grep -aq SPACED a.fem
    femexport a.fem -o a.obj
    within "$(awk '$1 == "vt" { print $2; exit }' a.obj)" 0.75 1e-4
    within "$(awk '$1 == "vt" { print $3; exit }' a.obj)" 0.75 1e-4
}

@test "a glTF that needs what we lack, or is broken, is refused with the cause" {
    gltf 0 | sed s/KHR_mesh_quantization/EXT_meshopt_compression/ >a.gltf
    refuses 1 EXT_meshopt_compression mesh2tet a.gltf
    gltf 7 | sed 's/"children": \[8\]/"children": [7]/' >a.gltf
    refuses 1 'do not form a tree' mesh2tet a.gltf
    gltf 0 | sed 's/"count": 12/"count": 13/' >a.gltf
    refuses 1 'accessor 1: its 13 elements run past' mesh2tet a.gltf
    gltf_with_buffer absent.bin >a.gltf
    refuses 1 'absent.bin is missing' mesh2tet a.gltf
    head -c -9 "$SEEDS/gltf/tets-binary" >a.glb
    refuses 1 'ends inside a chunk' mesh2tet a.glb
}

@test "a stated unit and up axis are applied once" {
    collada 0.0254 Z >a.dae
    fbx 2.54 2 >a.fbx
    for file in a.dae a.fbx; do
        [ "$(size $file)" = '0.0254 0.0762 0.0508' ]
        [ "$(size <$file)" = '0.0254 0.0762 0.0508' ]
        [ "$(size --units in --up z $file 2>err)" = '0.0254 0.0762 0.0508' ]
        grep -q -- '--units does not apply' err
        grep -q -- '--up does not apply' err
        [ "$(size --scale 10 $file)" = '0.254 0.762 0.508' ]
    done
    [ "$(size "$SEEDS/3mf/inch")" = '0.254 0.762 0.508' ]
    [ "$(size --units in --up z <"$SEEDS/3mf/inch")" = '0.254 0.762 0.508' ]
}

@test "--units and --up still mend a file that says metres and Y" {
    collada 1 Y >a.dae
    fbx 100 1 >a.fbx
    for file in a.dae a.fbx; do
        [ "$(size $file)" = '1 2 3' ]
        [ "$(size --units cm --up z $file)" = '0.01 0.03 0.02' ]
    done
}

@test "loose faces enclose no more than their bounds" {
    awk -v n=12 'BEGIN { m = n + 1; s[1] = 1; s[2] = m; s[3] = m * m # the tets of a cube, as quads
        for (p = 0; p < m ^ 3; p++) print "v", p % m / n, int(p / m) % m / n, int(p / m / m) / n
        for (k = 0; k < n; k++) for (j = 0; j < n; j++) for (i = 0; i < n; i++)
            for (a = 1; a < 4; a++) for (b = 1; b < 4; b++) {
                o = 1 + i + m * j + m * m * k; p = o + s[a]; q = p + s[b]; r = o + 1 + m + m * m
                if (a != b) print "f", o, (b - a + 3) % 3 == 1 ? q " " r " " p : p " " r " " q
            } }' >cube.obj
    holds "$(mesh2tet --res 6 cube.obj | info volume) <= 1"
}

@test "thin plates that overlap fill no more than their bounds" {
    boxes_obj 0,0,0,1,0.001,1 0.01,0,0.01,0.99,0.001,0.99 >plates.obj
    within "$(mesh2tet --res 4 plates.obj | info volume)" 0.001 0.1%
    within "$(mesh2rigid plates.obj | info volume)" 0.001 0.1%
}

@test "an AMF comes in by its unit, which is the millimetre unless it says otherwise" {
    amf() {
        echo "<?xml version='1.0'?><amf $1><object id='1'><mesh><vertices>"
        printf '<vertex><coordinates><x>%s</x><y>%s</y><z>%s</z></coordinates></vertex>' 0 0 0 10 0 0 0 20 0 0 0 30
        echo '</vertices><volume>'
        printf '<triangle><v1>%s</v1><v2>%s</v2><v3>%s</v3></triangle>' 0 2 1 0 1 3 1 2 3 0 3 2
        echo '</volume></mesh></object></amf>'
    }
    amf "unit='inch'" >a.amf
    [ "$(size a.amf)" = '0.254 0.508 0.762' ]
    [ "$(size --units in --up z a.amf)" = '0.254 0.762 0.508' ]
    amf >a.amf
    [ "$(size a.amf)" = '0.01 0.02 0.03' ]
}
