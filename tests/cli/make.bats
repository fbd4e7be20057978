# The test runner and the set-up script.
load common

fake() {
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

@test "tests that fail, crash, hang or say nothing are counted as failed" {
    fake good 'printf "1..3\nok 1 a\nok 2 b\nok 3 c # skip\n"'
    fake bad 'printf "1..2\nok 1 a\nnot ok 2 b\n"; exit 1'
    fake crashes 'printf "1..3\nok 1 a\n"; kill -KILL $$'
    fake leaks 'printf "1..1\nok 1 a\n"; exit 23'
    fake silent true
    fake hangs 'exec sleep 60'
    run -0 "$ROOT/tests/run" ./good
    [ "${lines[-1]}" = '2 passed, 0 failed, 1 skipped' ]
    run -1 "$ROOT/tests/run" ./bad ./crashes ./leaks ./silent ./absent
    [ "${lines[-1]}" = '3 passed, 6 failed' ]
    FEM_TEST_SECONDS=0.1 run -1 "$ROOT/tests/run" ./hangs
    [ "${lines[-1]}" = '0 passed, 1 failed' ]
}

# A system on which Assimp is missing until the fake apt-get has updated and then installed.
# shellcheck disable=SC2016 # the fakes expand these
fake_system() {
    mkdir bin
    fake bin/pkg-config '[ "$2" != assimp ] || [ -e installed ]'
    fake bin/dpkg-query 'echo installed'
    fake bin/apt-get 'echo "$*" >>calls
        case $* in *update) touch updated ;; *) [ -e updated ] && touch installed ;; esac'
    fake bin/id "echo $1"
    fake bin/sudo 'touch sudoed; exec "$@"'
    export PATH=$PWD/bin:$PATH PKG_CONFIG=pkg-config
}

@test "plain make installs nothing, and names what is missing" {
    fake_system 0
    refuses 1 "install --no-install-recommends libassimp-dev" "$ROOT/.ci/setup" --check build
    [ ! -e calls ]
}

@test "set-up installs only what is missing, with sudo unless it is root" {
    fake_system 1000
    run -0 "$ROOT/.ci/setup" build
    [ "${lines[0]}" = 'Installing, with sudo: libassimp-dev' ]
    [ -e installed ]
    rm calls installed sudoed
    fake bin/id 'echo 0'
    "$ROOT/.ci/setup" build
    "$ROOT/.ci/setup" build
    [ "$(wc -l <calls)" = 1 ]
    [ ! -e sudoed ]
}
