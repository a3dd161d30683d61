# shellcheck shell=bash
# Completes Kiln's commands, flags, ops and export formats from what the program itself prints.
_kiln() {
  local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} choices=
  if ((COMP_CWORD == 1)); then
    choices=$("$1" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("$1" "$command" --help | grep -oE '^ +(-[a-z], ?)?--[a-z0-9-]+' | grep -oE -- '--.*')
  elif [[ $3 == --as ]]; then
    choices=$("$1" export --help | grep -A1 -e '--as' | grep -oE '[`][a-z0-9]+' | tr -d '`')
  elif [[ $command == nodes ]]; then
    choices=$("$1" nodes | grep -oE '^[a-z]+\.[a-z_]+')
  elif [[ $command == cache ]]; then
    choices='stats verify gc'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _kiln kiln
