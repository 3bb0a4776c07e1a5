#!/usr/bin/env bash
# Decides whether a new export may replace the released model. Exits with status 1 if not.
#
#   examples/ci_gate/gate.sh RELEASED NEW CASES REPORTS
#
# GRAPHRUN names the binary, by default the one in build/.
set -euo pipefail

graphrun=${GRAPHRUN:-$(dirname "$0")/../../build/graphrun}
released=${1:?expected RELEASED NEW CASES REPORTS} new=${2:?} cases=${3:?} reports=${4:?}
mkdir -p "$reports"

failed=()
gate() {
  echo "== $1"
  "$graphrun" "${@:2}" || failed+=("$1")
}

# Every op is there, and the model restores and runs.
gate check check "$new"
# It gives the recorded answers to real inputs, with no NaN or infinity on the way.
gate cases verify "$cases" --model "$new" --check-numerics --junit "$reports/cases.xml"
# No weight or formula has changed, even where those inputs do not reach.
gate diff diff "$released" "$new" --html "$reports/diff.html"

if ((${#failed[@]} > 0)); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
echo "$new may be released."
