#!/usr/bin/env bash
# Shows which pixels of a drawing speak for and against the digit that the network reads in it.
#
#   examples/saliency/saliency.sh [DRAWING.txt]
#
# GRAPHRUN names the binary, by default the one in build/.
set -euo pipefail
export LC_ALL=C

here=$(dirname "$0")
graphrun=${GRAPHRUN:-$here/../../build/graphrun}
digits=$here/../digits
pixels=$("$digits/pixels.sh" "${1:-$digits/drawings/3.txt}")

model=$(mktemp)
trap 'rm -f "$model"' EXIT

# Weighting the ten scores by their probabilities leaves little but that of the likeliest digit.
names=$("$graphrun" grad "$digits/model.pb" --of dense/BiasAdd --initial probabilities \
  --wrt drawing -o "$model")
gradient=${names##* }
output=$("$graphrun" run "$model" --feed "drawing=$pixels" --fetch digit --fetch "$gradient")

# The results, without their headings and brackets: the digit, then a slope for each pixel.
numbers=$(grep -v : <<<"$output" | tr -s '[],\n' ' ')

awk -v numbers="$numbers" -v pixels="${pixels//[^01]/}" 'BEGIN {
  split(numbers, result, " ")
  for (i = 2; i <= 145; i++) {
    size = result[i] < 0 ? -result[i] : result[i]
    if (size > largest) largest = size
  }
  printf "The network reads the digit %d. More ink would raise (+) or lower (-) its score:\n\n", result[1]
  for (row = 0; row < 12; row++) {
    picture = substr(pixels, 12 * row + 1, 12)
    gsub(/0/, ". ", picture)
    gsub(/1/, "##", picture)
    printf "  %s    ", picture
    for (column = 0; column < 12; column++) {
      slope = largest > 0 ? result[12 * row + column + 2] / largest : 0
      printf "%s", (slope > 0.5 ? "++" : slope > 0.2 ? "+ " : slope < -0.5 ? "--" : slope < -0.2 ? "- " : ". ")
    }
    printf "\n"
  }
}'
