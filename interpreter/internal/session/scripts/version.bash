if ((BASH_VERSINFO[0] < 4)); then
	printf '\033]7777;%s;Mold;%s\a' "$_NLSH_NONCE" "$BASH_VERSION"
	exit 2
fi
