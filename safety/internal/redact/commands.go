package redact

import (
	"slices"
	"strings"
)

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
	mosquitto
	keygen
	openssl
	lftp
	htpasswd
	rabbitmq
	wpa
	keychain
	vault
	snmp
	programKinds
)

var programs = [programKinds]program{
	mysql:     {attached: "-p"},
	sshpass:   {flags: "-p"},
	dashP:     {flags: "-p"},
	registry:  {after: "login", flags: "-p"},
	redis:     {flags: "-a AUTH auth"},
	curl:      {pairs: "-u --user -U --proxy-user -su -sSu"},
	httpie:    {pairs: "-a --auth"},
	samba:     {pairs: "-U --user", divider: "%"},
	ldap:      {flags: "-w"},
	zip:       {flags: "-P"},
	sqlcmd:    {flags: "-P"},
	mosquitto: {flags: "-P"},
	keygen:    {flags: "-N -P"},
	openssl:   {flags: "-k -K"},
	lftp:      {pairs: "-u", divider: ","},
	htpasswd:  {position: -1},
	rabbitmq:  {after: "add_user change_password authenticate_user", position: 2},
	wpa:       {position: 2},
	keychain:  {after: "add-generic-password add-internet-password unlock-keychain", flags: "-w -p"},
	vault:     {after: "login", position: 1},
	snmp:      {flags: "-A -X -c"},
}

func programKind(name string) (int, bool) {
	switch name {
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mysqlshow", "mysqlsh", "mariadb", "mariadb-dump", "mariadb-admin", "7z", "7za", "7zz", "rar", "unrar":
		return mysql, true
	case "sshpass":
		return sshpass, true
	case "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh", "cypher-shell", "useradd", "usermod":
		return dashP, true
	case "docker", "podman", "buildah", "skopeo", "nerdctl", "helm", "oras", "az", "oc", "cf":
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
	case "mosquitto_pub", "mosquitto_sub":
		return mosquitto, true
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
	}
	return 0, false
}

// command hides the passwords among the arguments of the program named at start.
func (s *scanner) command(start, end int) {
	name := s.text[start:end]
	if name == "echo" || name == "printf" {
		s.piped(end)
		return
	}
	kind, ok := programKind(name)
	if !ok || !isBlank(at(s.text, end)) || start < s.commandEnd[kind] {
		return
	}
	var args []span
	args, s.commandEnd[kind] = arguments(s.text, end)
	p := &programs[kind]
	if p.after != "" {
		i := slices.IndexFunc(args, func(arg span) bool { return listed(s.text[arg.start:arg.end], " "+p.after+" ") })
		if i < 0 {
			return
		}
		args = args[i+1:]
	}
	if kind == sshpass {
		args = args[:min(len(args), 2)] // a later -p is ssh's port
	}
	for i := range args {
		s.flag(p, args[i:])
	}
	s.operand(p, args)
}

// flag hides the password that args[0] introduces, if it does.
func (s *scanner) flag(p *program, args []span) {
	word := s.text[args[0].start:args[0].end]
	value := func(flags string, separate bool) (span, bool) {
		for flag := range strings.FieldsSeq(flags) {
			switch {
			case word == flag && separate && len(args) > 1:
				return args[1], at(s.text, args[1].start) != '-'
			case len(flag) == 2 && len(word) > 2 && strings.HasPrefix(word, flag), strings.HasPrefix(word, flag+"="):
				return span{start: skip(word[:len(flag)+1], len(flag), func(c byte) bool { return c == '=' }) + args[0].start, end: args[0].end}, true
			}
		}
		return span{}, false
	}
	if arg, ok := value(p.attached, false); ok {
		s.hideArgument(arg)
	}
	if arg, ok := value(p.flags, true); ok {
		s.hideArgument(arg)
	}
	if arg, ok := value(p.pairs, true); ok {
		s.hidePair(arg, p.divider)
	}
}

func (s *scanner) operand(p *program, args []span) {
	isFlag := func(arg span) bool { return s.text[arg.start] == '-' }
	if p.position < 0 { // htpasswd takes it last, and only with -b
		if len(args) > 2 && isFlag(args[0]) && strings.Contains(s.text[args[0].start:args[0].end], "b") {
			s.hideArgument(args[len(args)-1])
		}
		return
	}
	operands := slices.DeleteFunc(args, isFlag)
	if p.position > 0 && len(operands) == p.position {
		if last := operands[p.position-1]; !strings.Contains(s.text[last.start:last.end], "=") {
			s.hideArgument(last)
		}
	}
}

// piped hides what is echoed into a program that reads a password.
func (s *scanner) piped(i int) {
	text := clip(s.text, i, 300)
	args, end := arguments(text, i)
	if len(args) == 0 || at(text, end) != '|' {
		return
	}
	reader, last := text[end:skip(text, end, isInLine)], args[len(args)-1]
	switch {
	case strings.Contains(reader, "chpasswd"):
		s.hidePair(last, "")
	case strings.HasPrefix(strings.TrimLeft(reader, "| "), "sudo -S"), strings.Contains(reader, "--password-stdin"), strings.Contains(reader, "passwd --stdin"),
		strings.Contains(reader, "--with-token"), strings.Contains(reader, "--passphrase-fd 0"), strings.Contains(reader, "cryptsetup"):
		s.hideArgument(last)
	}
}

func (s *scanner) unquoted(arg span) span {
	if arg.end-arg.start >= 2 && isQuote(s.text[arg.start]) && s.text[arg.end-1] == s.text[arg.start] {
		return span{start: arg.start + 1, end: arg.end - 1}
	}
	return arg
}

func (s *scanner) hideArgument(arg span) {
	arg = s.unquoted(arg)
	value := s.text[arg.start:arg.end]
	if at(s.text, arg.start-1) == '\'' && isDollarPassword(value) || !isReference(value) && !isPath(value) && at(s.text, arg.start-1) != '`' {
		s.hide(arg.start, arg.end)
	}
}

func (s *scanner) hidePair(arg span, divider string) {
	if divider == "" {
		divider = ":"
	}
	arg = s.unquoted(arg)
	user, secret, found := strings.Cut(s.text[arg.start:arg.end], divider)
	switch {
	case found && len(secret) < 2 && random(user): // an API key as the user
		s.hideArgument(span{start: arg.start, end: arg.start + len(user)})
	case found:
		s.hideArgument(span{start: arg.end - len(secret), end: arg.end})
	}
}

// arguments splits the rest of a simple command into words, quotes included,
// and returns where it ends. The text may be a log or half a line, so a shell
// parser would refuse much of it.
func arguments(text string, i int) (args []span, end int) {
	for {
		i = skip(text, i, isBlank)
		if strings.HasPrefix(text[i:], "\\\n") {
			i += 2
			continue
		}
		start := i
		for i < len(text) && text[i] > ' ' && strings.IndexByte(";|&<>)", text[i]) < 0 {
			if text[i] == '\\' && isInLine(at(text, i+1)) {
				i += 2
			} else if from, to, quoted := quotedAt(text, i); !quoted {
				i++
			} else if at(text, to) == text[from-1] {
				i = to + 1
			} else {
				break // it closes a string that the whole command is in
			}
		}
		if i == start {
			return args, i
		}
		args = append(args, span{start: start, end: i})
	}
}
