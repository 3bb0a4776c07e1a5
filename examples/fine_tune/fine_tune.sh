#!/usr/bin/env bash
# Teaches the frozen network of ../digits to read mirror writing.
#
#   examples/fine_tune/fine_tune.sh FOLDER
#
# The data and the model are written to FOLDER. GRAPHRUN names the binary, by default the one in
# build/.
set -euo pipefail
export LC_ALL=C

here=$(dirname "$0")
graphrun=${GRAPHRUN:-$here/../../build/graphrun}
digits=$here/../digits
out=${1:?usage: $0 FOLDER}
mkdir -p "$out"

# Prints a drawing as a row of CSV: mirrored, then moved right and down by so many pixels.
mirrored() {
  awk -v right="$2" -v down="$3" '{ lines[NR] = $0 } END {
    for (y = 1; y <= 12; y++) {
      for (x = 1; x <= 12; x++) {
        column = 13 - (x - right)
        ink = column >= 1 && substr(lines[y - down], column, 1) == "#"
        printf "%d%s", ink, (x == 12 && y == 12 ? "\n" : ",")
      }
    }
  }' "$1"
}

# Prints a command, and runs it.
show() {
  printf '\n$ graphrun%s\n' "$(printf ' %q' "$@")"
  "$graphrun" "$@"
}

# It trains on eight moved copies of each drawing, and is tried on the one in the middle.
for digit in {0..9}; do
  mirrored "$digits/drawings/$digit.txt" 0 0 >&3
  for move in {-1,0,1},{-1,0,1}; do
    if [[ $move == 0,0 ]]; then continue; fi
    mirrored "$digits/drawings/$digit.txt" "${move%,*}" "${move#*,}" >&4
    echo "$digit" >&5
  done
done 3>"$out/trial.csv" 4>"$out/drawings.csv" 5>"$out/labels.csv"

echo "The network was not trained on mirror writing. This is how it reads 0 to 9:"
show run "$digits/model.pb" --feed "drawing=$out/trial.csv" --fetch digit

show train "$digits/model.pb" --feed "drawing=$out/drawings.csv" --feed "labels=$out/labels.csv" \
  --loss cross-entropy --wrt 'conv2/*' --wrt 'dense/*' --learning-rate 0.01 --epochs 20 --batch 16 \
  -o "$out/model.pb"

show run "$out/model.pb" --feed "drawing=$out/trial.csv" --fetch digit
