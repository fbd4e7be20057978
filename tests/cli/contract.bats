# What every program promises, checked on each one that was built.
# shellcheck disable=SC2317 # `each` calls the checks
load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    box_obj 0 0 0 1 1 1 >model.obj
    mesh2tet --res 3 model.obj | femassemble >body.fem
    femstep --frames 2 body.fem >run.fem
    femprobe run.fem >table.tsv
}

# each GROUP CHECK: calls CHECK for every program of the group, with `name`, the `command` that
# does a small job, and its `input` file. A program without a line here is taken for a filter.
each() {
    local path name groups input command checked=0
    for path in "${FEM_BIN:-$ROOT/build/bin}"/*; do
        name=${path##*/}
        case $name in
        meshgen) groups='writer' input='' command=(sphere) ;;
        mesh2*) groups='writer reader maker' input=model.obj command=() ;;
        feminfo | femprobe) groups='writer reader decoder' input=run.fem command=() ;;
        femexport) groups='writer reader decoder' input=run.fem command=(--format obj --frame last) ;;
        femmodes) groups='reader decoder' input=body.fem command=(--count 2) ;;
        femplot) groups='reader' input=table.tsv command=(--format svg) ;;
        femtable) groups='writer' input=table.tsv command=() ;;
        femview) groups='reader decoder' input=run.fem command=(--size 32x32 --frame last --render out.png) ;;
        femstep) groups='writer reader decoder maker filter' input=body.fem command=(--frames 2) ;;
        *) groups='writer reader decoder maker filter' input=body.fem command=() ;;
        esac
        [[ " any $groups " == *" $1 "* ]] || continue
        [[ $name != mesh2tet ]] || command=(--res 3)
        command=("$name" "${command[@]}")
        input=${input:+$BATS_FILE_TMPDIR/$input}
        echo "checking $name"
        cd "$(mktemp -d "$BATS_TEST_TMPDIR/XXXXXX")" || return
        "$2"
        checked=$((checked + 1))
    done
    ((checked > 0))
}

work() {
    "${command[@]}" "$@" <"${input:-/dev/null}"
}

on_terminal() {
    script -qec "$(printf '%q ' "${@:2}") $1" /dev/null </dev/null >&2
}

@test "--help fits a screen and has an example, and --version names the program" {
    check() {
        "$name" --help >help 2>errors
        [ ! -s errors ]
        head -n 1 help | grep -q "^usage: $name "
        grep -q "^example: .*$name" help
        holds "$(wc -l <help) <= 32 && $(wc -L <help) <= 100"
        "$name" --version | grep -qE "^$name \(fempipe\) [0-9]+\.[0-9]+\.[0-9]+$"
    }
    each any check
}

@test "the man page has every option, and an example" {
    check() {
        local option page=$ROOT/tools/$name/$name.1.scd
        [[ $name != femview ]] || page=$ROOT/viewer/femview.1.scd
        grep -q '^# EXAMPLE' "$page"
        for option in $("$name" --help | grep -oE '^  --[a-z-]+' | grep -v version); do
            echo "$option"
            grep -qE -- "$option([^a-z-]|$)" "$page"
        done
    }
    each any check
}

@test "a wrong option is status 2" {
    check() {
        refuses 2 "$name: unknown option --no-such-thing" work --no-such-thing
        refuses 2 "$name: --output needs a value" work -o
    }
    each any check
}

@test "missing, empty or foreign input is status 1" {
    check() {
        refuses 1 "absent.fem" "${command[@]}" absent.fem
        refuses 1 "$name: " "${command[@]}" .
        refuses 1 "$name: " "${command[@]}" </dev/null
        refuses 1 "$name: " "${command[@]}" <"$ROOT/.gitignore"
    }
    each reader check
}

@test "a stream that is cut or damaged is status 1" {
    check() {
        local size at
        size=$(wc -c <"$input")
        for at in 5 20 60 $((size / 2)) $((size - 40)) $((size - 1)); do
            head -c "$at" "$input" >cut.fem
            refuses 1 "$name: cut.fem is cut short" "${command[@]}" cut.fem
            { cat cut.fem && head -c $((at + 1)) "$input" | tail -c 1 | tr '\0-\377' '\1-\377\0'; } >bad.fem
            tail -c +$((at + 2)) "$input" >>bad.fem
            refuses 1 "$name: bad.fem is " "${command[@]}" bad.fem
        done
    }
    each decoder check
}

@test "a failure travels down the pipe, so that a scene cannot lose a body" {
    make_scene() {
        cat "$BATS_FILE_TMPDIR/body.fem"
        "$@" 2>/dev/null || true
        cat "$BATS_FILE_TMPDIR/body.fem"
    }
    sends() {
        make_scene work --no-such-thing >scene.fem
        refuses 1 "an earlier stage failed: $name: unknown option" feminfo scene.fem
        make_scene "${command[@]}" absent.fem >scene.fem
        refuses 1 "an earlier stage failed: $name: " feminfo scene.fem
    }
    each maker sends
    receives() {
        make_scene femplace --friction slippery >scene.fem
        refuses 1 "$name: an earlier stage failed: femplace: --friction" "${command[@]}" scene.fem
    }
    each decoder receives
}

@test "the same input gives the same bytes, by pipe or by any file name" {
    check() {
        local odd="-it's \"odd\" \$(x)"
        work >piped
        work -o "$odd"
        # An OBJ file names its material library, which takes the name of the output.
        [[ $name == femexport ]] || cmp piped "./$odd"
        [[ $groups == *decoder* ]] || return 0
        cp "$input" "./$odd.fem"
        "${command[@]}" -- "$odd.fem" | cmp piped -
    }
    each writer check
}

@test "a failure leaves the old output whole, and no other file" {
    check() {
        mkdir folder
        echo old >folder/kept
        refuses 1 "$name: " "${command[@]}" -o folder/kept </dev/null
        [ "$(cat folder/kept)" = old ]
        [ "$(ls -A folder)" = kept ]
    }
    each maker check
}

@test "a file can be its own output" {
    check() {
        cp "$input" own.fem
        "${command[@]}" own.fem -o own.fem
        work | cmp own.fem -
    }
    each filter check
}

@test "a full disk or a missing folder is status 3" {
    to_full_disk() {
        work >/dev/full
    }
    past_size_limit() {
        (ulimit -f 0 && work -o kept) 2>&1 | cat >&2
    }
    check() {
        refuses 3 "$name: cannot write" to_full_disk
        refuses 3 "$name: cannot write" work -o no/such/folder
        echo old >kept
        refuses 3 "$name: cannot write" past_size_limit
        [ "$(cat kept)" = old ]
    }
    each writer check
}

@test "a closed pipe ends it quietly" {
    check() {
        local status=0
        work 2>usual >/dev/null
        mkfifo pipe
        # shellcheck disable=SC2094 # the pipe is opened at both ends, and then loses its reader
        (exec 4<>pipe 5>pipe 4<&- && work >&5 2>errors) || status=$?
        ((status == 141 || status == 0))
        [ -z "$(grep -vxFf usual errors || true)" ]
    }
    each writer check
}

@test "a terminal gets no binary data, and is not waited on for a stream" {
    writes() {
        refuses 2 "$name: will not write binary data" on_terminal "<$(printf %q "$input")" "${command[@]}"
    }
    each maker writes
    reads() {
        refuses 2 "$name: no input" on_terminal ">out" "${command[@]}"
    }
    each decoder reads
}

@test "a signal leaves no temporary file" {
    mkfifo input
    mkdir folder
    exec 4<>input
    femplace -o folder/out.fem <input 3>&- &
    await compgen -G 'folder/*'
    kill -TERM $!
    wait $! || [ $? = 143 ]
    [ -z "$(ls -A folder)" ]
}

@test "a filter forwards chunks it does not know, and adds its command to the history" {
    check() {
        # A chunk XTRA of version 3, whose payload is "from-the-future".
        base64 -d <<<WFRSQQMAAAAPAAAAAAAAAFofPJvMNm/t5VFLgAz2yvpmcm9tLXRoZS1mdXR1cmU= >extra
        { head -c -32 "$input" && cat extra && tail -c 32 "$input"; } | "${command[@]}" >out.fem
        grep -qa from-the-future out.fem
        feminfo --check --list out.fem | grep -q XTRA
        { feminfo --history "$input" && echo "${command[*]}"; } | diff - <(feminfo --history out.fem)
    }
    each filter check
}

@test "a filter takes several files as it takes them joined" {
    check() {
        femplace --translate 5,0,0 --name other "$input" >other.fem
        "${command[@]}" "$input" other.fem >named.fem
        cat "$input" other.fem | "${command[@]}" | cmp named.fem -
        [ "$(info bodies named.fem)" = 2 ]
    }
    each filter check
}

@test "only femview links OpenGL, and the simulator needs no importer" {
    check() {
        ldd "$path" >libraries
        [[ $name == femview ]] || run ! grep -E 'glfw|epoxy|libGL' libraries
        [[ $name != femstep && $name != feminfo ]] || run ! grep assimp libraries
    }
    each any check
}
