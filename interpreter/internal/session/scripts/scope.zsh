# Answers about zsh's variables and definitions. A value that may be missing
# is sent with = before it.

_nlsh_definition() {
	local _nlsh_alias= _nlsh_source=
	((${+aliases[$1]})) && _nlsh_alias="=${aliases[$1]}"
	((${+galiases[$1]})) && _nlsh_alias="=${galiases[$1]}"
	((${+functions[$1]})) && _nlsh_source="=$(builtin autoload +X -- $1; builtin functions -- $1)"
	_nlsh_say $_nlsh_id "$_nlsh_alias" "$_nlsh_source"
}

_nlsh_globals() { _nlsh_say $_nlsh_id '' "${(@kv)galiases}"; }

_nlsh_variable() {
	[[ $1 == - ]] && set -- _nlsh_letters # here $- has zsh's default options, not the user's
	_nlsh_say $_nlsh_id "${(P)1+=${(P)1}}"
}

_nlsh_names() {
	_nlsh_say $_nlsh_id "${(kF)aliases}"$'\n'"${(kF)galiases}" "${(F)${(@)${(@k)functions}:#_nlsh_*}}"
}

_nlsh_vocabulary() {
	_nlsh_say $_nlsh_id "${(kF)builtins}"$'\n'"${(F)reswords}" "${(kF)parameters}"
}

_nlsh_environ() {
	local _nlsh_name
	set -- ''
	for _nlsh_name in ${(k)parameters[(R)(scalar|integer|float)*-export*]}; do
		set -- "$@" "$_nlsh_name=${(P)_nlsh_name}"
	done
	_nlsh_say $_nlsh_id "$@"
}

_nlsh_remember() {
	case ${(tP)1} in
	*readonly*) return 1 ;;
	*export*) _nlsh_pagers+=($1 exported "${(P)1}") ;;
	'') _nlsh_pagers+=($1 unset '') ;;
	*) _nlsh_pagers+=($1 set "${(P)1}") ;;
	esac
}

_nlsh_check() { :; } # zsh's eval parses all of its text before it runs any

_nlsh_statuses=pipestatus
