#!/bin/sh
# usage: blast-tower.sh > take.fem
# A charge bursts the foot of a round tower of loose stones, and the tower comes down.
set -eu

table=$(mktemp)
trap 'rm -f "$table"' EXIT
LC_ALL=C awk 'BEGIN { print "x y z degrees"
    for (course = 0; course < 18; course++) for (i = 0; i < 8; i++) {
        turn = (i + course % 2 / 2) * 45; angle = turn * atan2(1, 1) / 45
        print 0.75 * sin(angle), course * 0.3, 0.75 * cos(angle), turn
    } }' >"$table"

mesh2rigid --box 0.5,0.3,0.26 --density 2300 --name stone |
    femplace --on-floor --friction 0.9 --colour c9b48c --instances "$table" |
    femstep --floor 0 --blast 0.35,0.6,0,8e5,0.3 --frames 210
