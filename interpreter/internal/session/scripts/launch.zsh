folder=$(mktemp -d "${TMPDIR:-/tmp}/nlsh.XXXXXX" 2>/dev/null || mktemp -d /tmp/nlsh.XXXXXX) || exit
print -r 'eval "$_NLSH_SCRIPT"' >$folder/.zshenv || exit
[[ $_NLSH_RC == login ]] && set -- -l
_NLSH_ZDOTDIR=${ZDOTDIR+=$ZDOTDIR} ZDOTDIR=$folder exec "$0" -i "$@"
