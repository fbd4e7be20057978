# The first scenes of tests/random; make test-random runs hundreds.
load common

@test "random scenes converge, gain no energy and do not sink far" {
    DEEP=0.04 "$ROOT/tests/random/run" 1 20
}
