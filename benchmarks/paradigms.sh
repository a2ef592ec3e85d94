#!/bin/sh
# The measurements behind docs/paradigms.md. Run this from the project's root, on an idle machine.
#
#     benchmarks/paradigms.sh [FOLDER [SECONDS [REPEATS]]]
#
# Reports go to the folder. A stopped run resumes; delete the folder to measure again. The time limit and the repeats
# are those of the first study, which compares all the paradigms.
set -eu
out=${1:-benchmarks/results}

python -m benchmarks.paradigms "$out/paradigms" --time-limit "${2:-5}" --repeats "${3:-3}"

cp-queens bench 6..18 --time-limit 8 -o "$out/counting" \
    --solver cpsat --solver sat --solver backtrack \
    --solver compiled:engine=general --solver compiled:symmetry=false --solver compiled

cp-queens bench 8,16,32,64,100,200,1000,10000,100000,1000000 --task solve --time-limit 5 -o "$out/solving" \
    --solver cpsat --solver sat --solver backtrack --solver compiled --solver local

cp-queens bench 24 --task solve --generate blocked --param blocked=380..450:10 --instances 50 -o "$out/transition"

cp-queens bench 48 --task solve --generate blocked --param blocked=1930 --instances 12 --time-limit 3 -o "$out/blocked" \
    --solver cpsat --solver sat --solver compiled --solver local --solver sat:implied=false

cp "$out/paradigms/winners.svg" docs/images/winners.svg
cp "$out/paradigms/objective.svg" docs/images/objective.svg
cp "$out/counting/time.svg" docs/images/counting.svg
cp "$out/solving/time.svg" docs/images/solving.svg
cp "$out/transition/sweep.svg" docs/images/transition.svg
cp "$out/blocked/cactus.svg" docs/images/blocked.svg
