#!/usr/bin/env bash
# Has a small neural network read a digit from a text file, and shows how sure it is.
#
#   examples/digits/demo.sh [DRAWING.txt]
#
# GRAPHRUN names the binary, by default the one in build/.
set -euo pipefail
export LC_ALL=C

here=$(dirname "$0")
graphrun=${GRAPHRUN:-$here/../../build/graphrun}
drawing=${1:-$here/drawings/3.txt}

pixels=$("$here/pixels.sh" "$drawing")
output=$("$graphrun" run "$here/model.pb" --feed "drawing=$pixels" \
  --fetch digit --fetch probabilities)

cat <<END

A small convolutional network, trained in TensorFlow, reads the digit in $drawing:

  $graphrun run $here/model.pb \\
    --feed "drawing=\$($here/pixels.sh $drawing)" \\
    --fetch digit --fetch probabilities

END

# The results, without their headings and brackets: the digit, then ten probabilities.
numbers=$(grep -v : <<<"$output" | tr -s '[],\n' ' ')

awk -v numbers="$numbers" -v pixels="${pixels//[^01]/}" 'BEGIN {
  split(numbers, result, " ")
  for (row = 0; row < 12; row++) {
    picture = substr(pixels, 12 * row + 1, 12)
    gsub(/0/, ". ", picture)
    gsub(/1/, "##", picture)
    printf "  %s", picture
    if (row == 0) printf "    digit  probability"
    if (row >= 2) {
      bar = substr("==============================", 1, int(30 * result[row] + 0.5))
      printf "    %5d  %5.1f%%%s", row - 2, 100 * result[row], bar == "" ? "" : " " bar
    }
    printf "\n"
  }
  printf "\nThe network reads the digit %d.\n", result[1]
}'

echo "Draw your own with '#' in 12 lines of 12 characters, then run: $0 FILE"
