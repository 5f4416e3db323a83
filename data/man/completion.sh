# shellcheck shell=bash
# Bash completion for Swoop's programs. The build appends each program's rows of these tables,
# whose keys are "PROGRAM [COMMAND]", and in the last "PROGRAM [COMMAND] OPTION".
declare -gA _swoop_commands _swoop_options _swoop_values

_swoop_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

_swoop_complete() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword split i key=${1##*/}

    # What follows swoop-sim's -- is another command's line.
    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ $key == swoop-sim && ${COMP_WORDS[i]} == -- ]]; then
            _command_offset $((i + 1))
            return
        fi
    done
    _init_completion -s || return

    if [[ ${_swoop_commands[$key]-} ]]; then
        if ((cword == 1)); then
            _swoop_offer "${_swoop_commands[$key]} ${_swoop_options[$key]}"
            return
        fi
        key+=" ${words[1]}"
    fi

    local option="$key $prev"
    if [[ ${_swoop_values[$option]+takes} ]]; then
        case ${_swoop_values[$option]} in
        '<file>') _filedir ;;
        '<dir>') _filedir -d ;;
        *) _swoop_offer "${_swoop_values[$option]}" ;;
        esac
    elif [[ $cur == -* || $key == swoop-sim ]]; then
        _swoop_offer "${_swoop_options[$key]-}"
    else
        _filedir
    fi
}
