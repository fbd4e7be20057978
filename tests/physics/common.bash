# Loaded by the physics tests: what all tests share, and the usual ways of running femstep.
# shellcheck source=../cli/common.bash
source "$BATS_TEST_DIRNAME/../cli/common.bash"

weightless() {
    femstep --gravity 0,0,0 "$@"
}

# settle [OPTION...]: the equilibrium under the scene's own loads.
settle() {
    weightless --static "$@"
}

# mark OPTION...: crackmark without its report.
mark() {
    crackmark "$@" 2>/dev/null
}

# cantilever N OPTION...: 1 x 0.2 x 0.2 m in N cells across, of density 1000, undamped, and clamped
# at x = 0. The options go to femassemble.
cantilever() {
    block $((5 * $1)) "$1" "$1" "$(awk "BEGIN { printf \"%.17g\", 0.2 / $1 }")" |
        femassemble --density 1000 --poisson 0.3 --damping 0 "${@:2}" |
        femplace --pin box:-1,-1,-1,1e-4,1,1
}

# crossings FILE FRAME [NAME=VALUE...]: how many drawn triangles cross. The values go to crossings.awk.
crossings() {
    femexport "$1" --frame "$2" --format obj 2>/dev/null |
        awk -f "$BATS_TEST_DIRNAME/crossings.awk" cell=0.04 "${@:3}"
}
