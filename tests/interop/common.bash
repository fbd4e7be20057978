# shellcheck source=../cli/common.bash
source "$BATS_TEST_DIRNAME/../cli/common.bash"
HERE=$BATS_TEST_DIRNAME
export PYTHONDONTWRITEBYTECODE=1 NODE_PATH=$FEM_INTEROP/node_modules

# Debian's own, which sees its python3-* packages.
debian_python() {
    /usr/bin/python3 "$@"
}

validate() {
    node "$HERE/validate.js" "$@"
}

# exported OPTION...: runs femexport, and prints the error that it reports.
exported() {
    femexport "$@" 2>&1 | tee /dev/stderr | sed -n 's/.*largest position error \(.*\) m$/\1/p'
}
