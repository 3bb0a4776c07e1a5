# shellcheck shell=bash
# For the scripts that check installations.

quietly() {
  "$@" >log 2>&1 || { cat log >&2 && return 1; }
}

# expect NAME TEXT COMMAND...
expect() {
  local output
  output=$("${@:3}") || output="a failure after: $output"
  if [[ $output == 'a failure'* || $output != *"$2"* ]]; then
    echo "$1: expected '$2', found '$output'" >&2
    exit 1
  fi
  echo "ok $1"
}
