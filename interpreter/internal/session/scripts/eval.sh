# Running a command with eval, which hides $?, $_ and PIPESTATUS and would show
# in a trace. The text is put between one statement that brings those back and
# one that saves them.
#
# Nothing in a turn may assign a list, as x=(a b). bash lends its parser to that,
# and Ctrl-C just then leaves it at end of file for good.

_nlsh_running= _nlsh_line= _nlsh_last= _nlsh_flags= _nlsh_pipeline=
_nlsh_saving='{ _nlsh_save "$?" "$_" "$-" "${'$_nlsh_statuses'[@]}"; set +xva; } 2>/dev/null'

# _nlsh_save STATUS LAST-WORD FLAGS PIPESTATUS... counts once for each command.
_nlsh_save() {
	[[ $_nlsh_running ]] || return 0
	set +a
	_nlsh_status=$1 _nlsh_last=$2 _nlsh_flags=${3//[^xva]/}
	shift 3
	_nlsh_pipeline=
	while (($#)); do
		_nlsh_pipeline+="${_nlsh_pipeline:+|}(exit $1)"
		shift
	done
	_nlsh_restore_pagers
	_nlsh_running=
}

# _nlsh_compose FORM TEXT sets the line to eval. FORM is "whole" if a statement
# can safely follow TEXT.
_nlsh_compose() {
	local _nlsh_before="_nlsh_return $_nlsh_status \"\$_nlsh_last\""
	if [[ $_nlsh_pipeline == *'|'* && $2 == *"$_nlsh_statuses"* ]]; then
		_nlsh_before=$_nlsh_pipeline
	fi
	((_nlsh_status)) && _nlsh_before+=' && :' # a failure here must not trip set -e
	_nlsh_line="$_nlsh_before; "
	[[ $_nlsh_flags ]] && _nlsh_line="{ set -$_nlsh_flags; $_nlsh_line} 2>/dev/null; "
	if [[ $1 == whole && ${ZSH_NAME-} && -z $_nlsh_flags && $2 != *set* ]]; then
		# zsh clears $_ at a brace, which is needed only to hide a trace.
		_nlsh_line+=$2$'\n_nlsh_save "$?" "$_" "$-" "${pipestatus[@]}"'
	elif [[ $1 == whole ]]; then
		_nlsh_line+=$2$'\n'$_nlsh_saving
	elif _nlsh_complaint=$(_nlsh_check "$2" 2>&1); then
		_nlsh_line+=$2
	else
		_nlsh_line+=$'builtin printf "%s\\n" "$_nlsh_complaint" >&2; _nlsh_return 2 && :\n'$_nlsh_saving
	fi
}
