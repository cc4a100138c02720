# bash on a terminal. Its parser reads an endless feed of one line, the byte ^F,
# and never the terminal. A longer line could be torn by Ctrl-C, and its rest
# would run. ^F is an alias for one turn: wait at the gate, eval, tidy up.

_nlsh_tty=$(command -p tty) _nlsh_hooks= _nlsh_previous= _nlsh_ps1= _nlsh_ps0= _nlsh_editing=
_nlsh_turn=$_nlsh_saving'
{ _nlsh_gate && :; } <>"$_nlsh_tty" >/dev/null 2>&1
\builtin eval -- "$_nlsh_line" <>"$_nlsh_tty"
'$_nlsh_saving'
{ _nlsh_finish "$_nlsh_last" && :; } >/dev/null 2>&1'
_nlsh_turn=${_nlsh_turn//$'\n'/; }

# The alias is gone while a command runs. If Ctrl-C or unalias keeps it from
# coming back, the feed reaches the function of the same name.
_nlsh_recover() {
	_nlsh_save "$?" '' "$-" "$?"
	set +xva
	_nlsh_hush
}
eval $'function \x06 { { _nlsh_recover || :; } >/dev/null 2>&1; }'

# _nlsh_hush is the last thing to run before bash prompts for the next line.
_nlsh_hush() {
	builtin shopt -s expand_aliases
	builtin alias $'\x06'="$_nlsh_turn"
	[[ ${PS1-} ]] && _nlsh_ps1=$PS1 && builtin printf -v PS1 %s ''
	[[ ${PS0-} ]] && _nlsh_ps0=$PS0 && builtin printf -v PS0 %s ''
	return 0
}

# _nlsh_tidy undoes what reading the rc file, or reading it again, has done to
# history, and gives the user's prompt hooks the terminal in place of the feed.
_nlsh_tidy() {
	set +o history
	if [[ ${HISTFILE-} != /dev/null ]]; then
		builtin printf -v HISTFILE /dev/null
		export -n HISTFILE
	fi
	[[ ${PROMPT_COMMAND[*]-} == "$_nlsh_hooks" ]] && return
	local _nlsh_at _nlsh_hook _nlsh_open=$'{ # nlsh\n'
	local _nlsh_close=$'\n{ _nlsh_hush || :; } >/dev/null 2>&1; } <>"$_nlsh_tty"'
	_nlsh_open+=$'{ _nlsh_unhush "$_" && : "$_"; } >/dev/null 2>&1\n'
	for _nlsh_at in "${!PROMPT_COMMAND[@]}"; do
		_nlsh_hook=${PROMPT_COMMAND[_nlsh_at]//"$_nlsh_open"/}
		_nlsh_hook=$_nlsh_open${_nlsh_hook//"$_nlsh_close"/}$_nlsh_close
		((_nlsh_at)) && _nlsh_at="[$_nlsh_at]" || _nlsh_at=
		builtin printf -v "PROMPT_COMMAND$_nlsh_at" %s "$_nlsh_hook"
	done
	export -n PROMPT_COMMAND
	_nlsh_hooks=${PROMPT_COMMAND[*]-}
}

# _nlsh_unhush gives the user's prompts back, and leaves $? as it was.
_nlsh_unhush() {
	set -- "$?"
	[[ $_nlsh_ps1 ]] && builtin printf -v PS1 %s "$_nlsh_ps1"
	[[ $_nlsh_ps0 ]] && builtin printf -v PS0 %s "$_nlsh_ps0"
	_nlsh_ps1= _nlsh_ps0=
	return "$1"
}

_nlsh_finish() {
	_nlsh_tidy
	_nlsh_hush
	return "$_nlsh_status"
}

_nlsh_gate() {
	_nlsh_tidy
	_nlsh_unhush
	builtin unalias $'\x06'
	builtin unset -f exec
	if [[ $_nlsh_editing ]]; then
		# bash has chosen the feed by now. With editing on, bind works and no
		# prompt is printed. Only a sourced file can set it and keep the feed.
		builtin source /dev/fd/9 9<<<"set -o $_nlsh_editing"
		_nlsh_editing=
	fi
	_nlsh_serve >&0
}

# read prints its prompt once echo is off, so the prompt is the frame that tells
# nlsh it may write.
_nlsh_serve() {
	local _nlsh_heard= _nlsh_more _nlsh_id= _nlsh_mark=$'\e]7777;'$_nlsh_nonce
	_nlsh_line=
	_nlsh_place
	while [[ -z $_nlsh_line ]]; do
		if [[ $_nlsh_id ]]; then
			set -- -p "$_nlsh_mark;T$_nlsh_id"$'\a'
		else
			set -- -p "$_nlsh_mark;D$_nlsh_status"$'\a' -t 0.25
		fi
		_nlsh_more=
		IFS= builtin read -rs -d $'\x1e' "$@" _nlsh_more 2>&1
		set -- "$?"
		_nlsh_heard+=$_nlsh_more
		(($1 > 128)) && continue
		(($1)) && builtin kill -HUP $$
		if [[ $_nlsh_heard == *"$_nlsh_nonce"???????[0-9][.!] ]]; then
			_nlsh_id=${_nlsh_heard: -9:8}
			if [[ $_nlsh_heard == *! ]]; then
				_nlsh_place again
				_nlsh_say keys "${_nlsh_heard%%"$_nlsh_nonce"*}"
			fi
		elif [[ $_nlsh_id && $_nlsh_heard == "$_nlsh_nonce"* ]]; then
			_nlsh_id=${_nlsh_heard:16:8}
			builtin eval "${_nlsh_heard:24}"
		else
			continue
		fi
		_nlsh_heard=
	done
	_nlsh_running=1
	_nlsh_frame C
	[[ ${PS0-} ]] && _nlsh_expand_prompt "$PS0" && builtin printf %s "${_nlsh_prompt//[$'\1\2']/}"
}

# _nlsh_run FORM MANNER TEXT
_nlsh_run() {
	if [[ $2 != *private* ]]; then
		builtin history -s -- "$3"
		_nlsh_previous=$3
	fi
	_nlsh_compose "$1" "$3"
	# Inside eval, a change of editing mode would turn the parser to the terminal.
	if [[ $3 == *set*[-+]o\ vi* || $3 == *set*[-+]o\ emacs* ]]; then
		_nlsh_sourced=$_nlsh_line
		_nlsh_line='\builtin source /dev/fd/9 9<<<"$_nlsh_sourced"'
	fi
}

_nlsh_expand_history() {
	local _nlsh_text
	if [[ $- != *H* ]]; then
		_nlsh_text==$1
	elif _nlsh_text=$(
		# Hooks that share history between terminals clear the list.
		[[ -z $_nlsh_previous || $(builtin history -p '!!') == "$_nlsh_previous" ]] || builtin history -s -- "$_nlsh_previous"
		builtin history -p -- "$1"
	); then
		_nlsh_text==$_nlsh_text
	else
		_nlsh_text=
	fi
	_nlsh_say "$_nlsh_id" "$_nlsh_text"
}

_nlsh_expand_prompt() {
	((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || return
	_nlsh_return "$_nlsh_status"
	_nlsh_prompt=${1@P}
}

_nlsh_show_prompt() {
	_nlsh_expand_prompt "${PS1-}" || _nlsh_prompt='$ '
	_nlsh_say "$_nlsh_id" "${_nlsh_prompt//[$'\1\2']/}"
}

_nlsh_begin() {
	[[ -o vi ]] && _nlsh_editing=vi || _nlsh_editing=emacs
	set +o emacs +o vi
	[[ -f ${HISTFILE-} ]] && HISTSIZE=${HISTSIZE-500} && builtin history -r
	_nlsh_running=1
	_nlsh_save 0 '' "$-" 0
	set +xva
	_nlsh_finish
}

readonly -f $'\x06' _nlsh_recover _nlsh_hush
_nlsh_frame 'Mshell;bash'

# The rc file is read outside any function, so that what it declares is global.
# The rest is one statement with it, parsed before the user's aliases exist.
{
	if [[ $_nlsh_rc == login ]]; then
		[[ -r /etc/profile ]] && . /etc/profile
		for _nlsh_file in ~/.bash_profile ~/.bash_login ~/.profile; do
			[[ -r $_nlsh_file ]] && { . "$_nlsh_file"; break; }
		done
	elif [[ $_nlsh_rc != none && -r ~/.bashrc ]]; then
		. ~/.bashrc
	fi
	{ _nlsh_begin || :; } >/dev/null 2>&1
	# Started with &, or a plain wait would wait for it.
	exec < <(trap '' INT QUIT TSTP; cd /; command -p yes $'\x06' 2>/dev/null &)
}
