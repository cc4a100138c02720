exec "$0" --rcfile /dev/fd/3 -i 3<<'RC'
exec 3<&-; eval "$_NLSH_SCRIPT"
RC
