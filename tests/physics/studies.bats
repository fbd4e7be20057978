# The two studies in pipelines/, at their smallest.
load common

# cell FILE ROW COLUMN
cell() {
    awk -v row="$2" -v column="$3" '$1 == row { print $column; exit }' "$1"
}

@test "the study of integrators finds the textbook's orders, limits and energies" {
    "$ROOT/pipelines/compare-integrators.sh" "a study" >table
    within "$(cell table verlet 2)" 2 0.05
    within "$(cell table symplectic 3)" 2 0.01
    [ "$(cell table euler 3)" = none ]
    [ "$(cell table backward-euler 3)" = any ]
    within "$(cell table euler 4)" "(1 + (6.2831853 / 40) ^ 2) ^ 200" 0.1%
    [ -s "a study/energy.png" ]
    [ -s "a study/error.png" ]
}

@test "in the study of solvers each reaches the goal on a small bunny" {
    BODIES=4 LOADS=uniform "$ROOT/pipelines/compare-solvers.sh" "a study" >table
    for solver in lbfgs local local-symmetric newton local+ local-symmetric+ xpbd+; do
        holds "$(cell table $solver 6) <= 0.01 && $(cell table $solver 7) > 1e4"
    done
    [ -s "a study/operations.png" ]
    [ -s "a study/response.png" ]
}
