# exec stands in for the builtin during one command, so that a new bash or zsh
# starts under nlsh too. It cannot stay, as it would undo exec >file.
exec() {
	local _nlsh_program= _nlsh_word _nlsh_rc=rc
	for _nlsh_word in "$@"; do
		case $_nlsh_word in
		-l | --login) _nlsh_rc=login ;;
		-i) ;;
		*) _nlsh_program+=${_nlsh_program:+/ /.}$_nlsh_word ;;
		esac
	done
	[[ ${_nlsh_program##*/} == nlsh ]] && _nlsh_program=${ZSH_ARGZERO:-$BASH}
	if ((${BASH_SUBSHELL:-0} + ${ZSH_SUBSHELL:-0} == 0)) && command -v -- "$_nlsh_program" >/dev/null; then
		case ${_nlsh_program##*/} in
		bash | zsh)
			export _NLSH_NONCE="$_nlsh_nonce" _NLSH_RC="$_nlsh_rc"
			"_nlsh_become_${_nlsh_program##*/}" "$_nlsh_program"
			;;
		esac
	fi
	builtin exec "$@"
}
