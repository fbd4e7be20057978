# What `make install` puts on a system. tests/install/run tries whole systems.
load common

in_checkout() {
    make -s -C "$ROOT" BUILD="$(realpath --relative-to="$ROOT" "${FEM_BIN:-$ROOT/build/bin}/..")" "$@"
}

setup_file() {
    export HOME_OF="$BATS_FILE_TMPDIR/it's mine"
    in_checkout install PREFIX="$HOME_OF"
    cd "$BATS_FILE_TMPDIR" || return
    {
        block 4 2 2 0.05 --name slab | femassemble --material jelly |
            crackmark --plane 0.1,0,0,1,0,0 --threshold 0.01 |
            femplace --translate 0,0.1,0 --pin box:-1,-1,-1,0,1,1
        mesh2rigid --box 0.1,0.1,0.1 --name late | femplace --translate 1,1,0 --start 0.1
    } | femstep --frames 20 >take.fem
}

# build COMPILER [FLAG...]: the installed example, with only what pkg-config says.
build() {
    PKG_CONFIG_PATH=$HOME_OF/lib/pkgconfig pkg-config --cflags --libs fempipe |
        xargs "$@" -Wall -Wextra -Werror "$HOME_OF/share/fempipe/formats/example.c" -o lowest
}

# offered WORD...: what Tab offers for the last word of that command line.
offered() {
    # shellcheck source=/dev/null
    source "$HOME_OF/share/bash-completion/completions/$1"
    complete -p "$1" >/dev/null
    # shellcheck disable=SC2034 # the completion reads them
    local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=()
    _fempipe "$1" "${*: -1}" "${*: -2:1}" || true
    echo "${COMPREPLY[*]}"
}

@test "a staged install has every part, and uninstall leaves no file" {
    in_checkout install PREFIX=/opt/fem DESTDIR="$PWD/the stage"
    cd "the stage/opt/fem"
    for program in bin/*; do
        name=${program#bin/}
        [ -s "share/man/man1/$name.1" ]
        grep -qw "$name" "share/bash-completion/completions/$name"
        grep -qF "\\fB$name\\fR(1)" share/man/man7/fempipe.7
    done
    [ -x share/fempipe/pipelines/sweep.sh ]
    grep -qx prefix=/opt/fem lib/pkgconfig/fempipe.pc
    in_checkout uninstall PREFIX=/opt/fem DESTDIR="$BATS_TEST_TMPDIR/the stage"
    [ -z "$(find . ! -type d)" ]
}

@test "the example reads what femprobe reads, up to a cut" {
    take=$BATS_FILE_TMPDIR/take.fem
    build cc -std=c99 -pedantic
    ./lowest "$take" >table
    [ "$(grep -c slab table) $(grep -c late table)" = '21 15' ]
    for body in slab late; do
        read -r time _ pieces ymin < <(grep $body table | tail -n 1)
        [ "$time $pieces" = "$(last time <"$take") $(last pieces --body $body <"$take")" ]
        within "$ymin" "$(last ymin --body $body <"$take")" 1e-6
    done
    [ "$(last pieces --body slab <"$take")" = 2 ]

    head -c -100 "$take" >cut.fem
    refuses 1 'cut short' ./lowest <cut.fem
    head -n -2 table | cmp - refused.out
    refuses 1 'cannot open absent.fem' ./lowest absent.fem
    block 1 1 1 1 | femplace --translate 0,3,0 | ./lowest | tail -n +2 | cmp - <(printf '0\tblock\t1\t3\n')
}

@test "Tab completes options, their choices and shapes" {
    [ "$(offered femstep --checkp)" = '--checkpoint --checkpoint-every' ]
    [ "$(offered mesh2tet --method '')" = 'voxel tetgen' ]
    [ "$(offered mesh2tet --method = t)" = tetgen ]
    [ "$(offered femassemble --material ste)" = steel ]
    [ "$(offered femprobe --region box)" = box: ]
    [ "$(offered meshgen bu)" = bunny ]
    [ "$(offered feminfo --check --js)" = --json ]
    [ -z "$(offered femstep --frames '')" ]
}

@test "the example in fempipe(7) runs" {
    examples fempipe "$ROOT/tools/fempipe.7.scd"
    [ -s hit.glb ] && [ -s energy.png ]
}
