# fempipe_sim.h and the Python module, as they are installed.
load common

BUILD=$(realpath --relative-to="$ROOT" "${FEM_BIN:-$ROOT/build/bin}/..")

# One of each kind of thing that a frame records.
scene() {
    meshgen box --size 0.2,0.1,0.1 | mesh2tet --res 4 --name brittle >bar.fem
    femassemble --material concrete bar.fem | crackmark --voronoi 4 --strength 1e5 | skinbind |
        femplace --translate 0,0.3,0 --velocity 0,-5,0
    femassemble --material jelly bar.fem | femplace --name late --translate 0.5,0.1,0 --start 0.1
    mesh2rigid --sphere 0.04 --name bob | femplace --translate -0.5,0.5,0 --rope -0.5,0.5,0,-0.7,0.8,0
    mesh2rigid --sphere 0.04 --name weak |
        femplace --translate -0.5,0.4,0 --ball -0.5,0.45,0@bob --breaks-at 0.1
    meshgen sheet --res 4 --size 0.3 | mesh2shell --thickness 0.002 --name plate |
        femassemble --material steel --yield 1e6 | femplace --translate 1,0.2,0 --pin box:-1,-1,-1,-0.1,1,1
    meshgen figure --rigged --triangles 500 | mesh2rigid --animation run | femplace --translate 3,0,0
}

setup_file() {
    local prefix=$BATS_FILE_TMPDIR/prefix
    make -s -C "$ROOT" BUILD="$BUILD" install PREFIX="$prefix"
    export INSTALLED=$prefix PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib
    export PYTHONPATH=$prefix/lib/python3/dist-packages PYTHONDONTWRITEBYTECODE=1
    cd "$BATS_FILE_TMPDIR" || return
    scene >scene.fem
    femstep --floor 0 --frames 30 <scene.fem >take.fem
    mesh2rigid --sphere 0.1 --mass 2 >ball.fem
    meshgen sheet --res 4 | mesh2shell | femassemble --model springs >cloth.fem
}

python3() {
    /usr/bin/python3 "$@"
}

@test "the libraries show only their own symbols, and need only libc, libm and xxHash" {
    cd "$INSTALLED"
    grep -ohE 'fempipe_[a-z_]+\(' include/*.h | tr -d '(' | grep -vx fempipe_sim | sort -u >"$BATS_TEST_TMPDIR/declared"
    for symbols in '-D lib/libfempipe-sim.so' '-g lib/libfempipe-sim.a'; do
        # shellcheck disable=SC2086 # an option and a file
        nm --defined-only $symbols | awk 'NF == 3 { print $3 }' | sort | diff - "$BATS_TEST_TMPDIR/declared"
    done
    run -1 grep -vE '^(libc|libm|libxxhash|libpthread|ld-)' \
        <(objdump -p lib/libfempipe-sim.so | awk '$1 == "NEEDED" { print $2 }')
}

@test "C gives femstep's bytes, shared or static, and again after restoring" {
    pkg-config --cflags --libs fempipe-sim |
        xargs cc -std=c99 -pedantic -Wall -Wextra -Werror "$BATS_TEST_DIRNAME/library/play.c" -o shared
    pkg-config --static --cflags --libs fempipe-sim |
        xargs cc -static "$BATS_TEST_DIRNAME/library/play.c" -o static
    for program in shared static; do
        ./$program "$BATS_FILE_TMPDIR/scene.fem" 30 $program.fem 'femstep --floor 0 --frames 30'
        cmp $program.fem "$BATS_FILE_TMPDIR/take.fem"
    done
}

@test "Python gives femstep's bytes from a wheel, and again after restoring" {
    make -s -C "$ROOT" BUILD="$BUILD" wheel >/dev/null
    python3 -m zipfile -e "$ROOT/$BUILD/fempipe-$(femstep --version | awk '{ print $NF }')"-*.whl site
    femstep --floor 0 --blast 0,0.5,0.5,50,0.2 --frames 20 <"$BATS_FILE_TMPDIR/scene.fem" >take.fem
    PYTHONPATH=site LD_LIBRARY_PATH='' python3 - "$BATS_FILE_TMPDIR/scene.fem" <<'END'
import sys, fempipe
world = fempipe.World(floor=0)
world.add(fempipe.Asset(sys.argv[1]))
world.add_blast((0, 0.5, 0.5), 50, 0.2)
world.start_recording()
world.step(2)
state = world.save()
for name in "first.fem", "again.fem":
    world.restore(state)
    world.step(18)
    world.write_recording(name, "femstep --floor 0 --blast 0,0.5,0.5,50,0.2 --frames 20")
END
    cmp first.fem take.fem
    cmp again.fem take.fem
}

@test "the Python module keeps its promises" {
    cp "$BATS_FILE_TMPDIR"/{scene,take,ball,cloth}.fem .
    python3 "$BATS_TEST_DIRNAME/library/module.py"
    feminfo --check changing.fem
}

@test "the example in fempipe_sim(3) runs" {
    export -f python3
    examples fempipe_sim "$ROOT/tools/femstep/library/fempipe_sim.3.scd" | grep -q Hit
}

@test "the finger reaches its target" {
    "$INSTALLED/share/fempipe/pipelines/embedding/assets.sh"
    read -r miss _ < <(python3 "$INSTALLED/share/fempipe/pipelines/embedding/finger.py")
    holds "$miss < 0.1"
    [ "$(info frames reach.fem)" = 481 ]
}

@test "a click shoots the wall to pieces" {
    [ -e "$INSTALLED/bin/femview" ] || skip 'there is no OpenGL'
    "$INSTALLED/share/fempipe/pipelines/embedding/assets.sh"
    pkg-config --cflags --libs fempipe-sim glfw3 gl |
        xargs cc -Wall -Wextra -Werror "$INSTALLED/share/fempipe/pipelines/embedding/wall.c" -o wall
    # shellcheck disable=SC2016 # the inner shell expands these
    timeout 120 xvfb-run -a -s '-screen 0 1024x768x24' sh -c './wall 2>result & game=$!
        window=$(xdotool search --sync --onlyvisible --name "^wall$")
        xdotool windowfocus "$window" mousemove --window "$window" 480 320
        while ! grep -q "a crack" result && kill -0 $game; do xdotool click 1 sleep 0.3; done
        xdotool key Escape; wait $game'
    grep -q 'a crack' result
}
