package redact

// program says where a family of programs takes a password. Long flags such as
// --password need no entry: their names give them away.
type program struct {
	after    string // a subcommand that must come first
	attached string // flags with the password joined on: -pSECRET
	flags    string // flags with the password joined on or in the next word
	pairs    string // flags whose value is user:password
	divider  string // between the user and the password, if not a colon
	position int    // the operand, counted from 1 after the subcommand, that is the password
}

// The families of programs, as indexes into programs.
const (
	mysql = iota
	sshpass
	dashP
	registry
	redis
	curl
	httpie
	samba
	ldap
	zip
	sqlcmd
	mqtt
	keygen
	openssl
	lftp
	htpasswd
	rabbitmq
	wpa
	keychain
	vault
	snmp
	secretStore
	secureString
	netUser
	oracle
	nmcli
	router
	rdp
	minio
	bitwarden
	programKinds
)

var programs = [programKinds]program{
	mysql:    {attached: "-p"},
	sshpass:  {flags: "-p"},
	dashP:    {flags: "-p"},
	registry: {after: "login", flags: "-p"},
	redis:    {flags: "-a AUTH auth"},
	curl:     {pairs: "-u --user -U --proxy-user -su -sSu"},
	httpie:   {pairs: "-a --auth"},
	samba:    {pairs: "-U --user", divider: "%"},
	ldap:     {flags: "-w"},
	zip:      {flags: "-P"},
	sqlcmd:   {flags: "-P"},
	mqtt:     {flags: "-P"},
	keygen:   {flags: "-N -P"},
	openssl:  {flags: "-k -K"},
	lftp:     {pairs: "-u", divider: ","},
	htpasswd: {position: -1},
	rabbitmq: {after: "add_user change_password authenticate_user", position: 2},
	wpa:      {position: 2},
	keychain: {after: "add-generic-password add-internet-password unlock-keychain", flags: "-w -p"},
	vault:    {after: "login", position: 1},
	snmp:     {flags: "-A -X -c"},

	secretStore:  {after: "secret secretsmanager", flags: "-b --body --value --secret-string"},
	secureString: {position: 1},
	netUser:      {after: "user", position: 2},
	oracle:       {},
	nmcli:        {flags: "password wifi-sec.psk"},
	router:       {flags: "community"},
	minio:        {after: "set", position: 4},
	bitwarden:    {after: "unlock", position: 1},
	rdp:          {attached: "/p:"},
}

func programKind(name string) (int, bool) {
	switch name {
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mysqlshow", "mysqlsh", "mariadb", "mariadb-dump", "mariadb-admin", "7z", "7za", "7zz", "rar", "unrar":
		return mysql, true
	case "sshpass":
		return sshpass, true
	case "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh", "cypher-shell", "useradd", "usermod":
		return dashP, true
	case "docker", "podman", "buildah", "skopeo", "nerdctl", "helm", "oras", "az", "oc", "cf", "crane":
		return registry, true
	case "redis-cli", "valkey-cli":
		return redis, true
	case "curl":
		return curl, true
	case "http", "https", "xh":
		return httpie, true
	case "smbclient", "rpcclient", "smbget":
		return samba, true
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "ldappasswd":
		return ldap, true
	case "zip", "unzip":
		return zip, true
	case "sqlcmd", "bcp", "osql", "ipmitool":
		return sqlcmd, true
	case "mosquitto_pub", "mosquitto_sub": //nolint:misspell // the programs are spelled so
		return mqtt, true
	case "ssh-keygen":
		return keygen, true
	case "openssl":
		return openssl, true
	case "lftp":
		return lftp, true
	case "htpasswd":
		return htpasswd, true
	case "rabbitmqctl":
		return rabbitmq, true
	case "wpa_passphrase":
		return wpa, true
	case "security":
		return keychain, true
	case "vault":
		return vault, true
	case "snmpwalk", "snmpget", "snmpset":
		return snmp, true
	case "gh", "aws", "keyvault":
		return secretStore, true
	case "ConvertTo-SecureString":
		return secureString, true
	case "net":
		return netUser, true
	case "sqlplus", "expdp", "impdp", "sqlldr", "rman":
		return oracle, true
	case "bw":
		return bitwarden, true
	case "mc":
		return minio, true
	case "nmcli":
		return nmcli, true
	case "snmp-server":
		return router, true
	case "xfreerdp", "xfreerdp3", "wlfreerdp":
		return rdp, true
	}
	return 0, false
}
