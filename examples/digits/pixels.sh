#!/usr/bin/env bash
# Prints a drawing as a tensor literal of shape [1,12,12]: 1 for each '#', and 0 for anything else.
#
#   examples/digits/pixels.sh DRAWING.txt
set -euo pipefail

size=12
mapfile -t lines <"${1:?usage: $0 DRAWING.txt}"

for y in "${!lines[@]}"; do
  outside=${lines[y]:(y < size ? size : 0)}
  if [[ $outside == *'#'* ]]; then
    echo "$1:$((y + 1)): the drawing must fit in $size lines of $size characters" >&2
    exit 1
  fi
done

literal=
for ((y = 0; y < size; y++)); do
  line=${lines[y]:-}
  row=
  for ((x = 0; x < size; x++)); do
    if [[ ${line:x:1} == '#' ]]; then row+=1,; else row+=0,; fi
  done
  literal+="[${row%,}],"
done
echo "[[${literal%,}]]"
