package program

import (
	"slices"
	"strings"

	"github.com/nlsh-project/nlsh/safety/internal/effect"
	"github.com/nlsh-project/nlsh/safety/internal/word"
)

// Functions that a query may call and still only read.
const readingFunctions = `COUNT SUM AVG MIN MAX NOW DATE* TIME* LOWER UPPER LENGTH COALESCE IFNULL NULLIF ROUND ABS CAST CONCAT SUBSTR* TRIM VERSION
	EXTRACT STRFTIME TO_CHAR *_AGG GROUP_CONCAT JSON* ROW_NUMBER RANK DATABASE CURRENT_* PG_*_SIZE PG_SIZE_PRETTY TABLE_INFO INDEX_LIST
	IN AS ON OVER FROM WHERE AND OR NOT EXISTS JOIN USING SELECT DISTINCT FILTER ANY ALL UNION BY EXPLAIN`

// sql rates statements and a client's own commands.
func (c *call) sql(text string) {
	embedded := word.Among(c.name, "sqlite* duckdb")
	if !embedded {
		c.note(effect.Fetch.Because("queries a database"))
	}
	changes, destroys := effect.Remote.Because("changes a database"), effect.Drop.Because("deletes data in a database")
	if embedded {
		changes, destroys = effect.Change.Because(changes.Reason), effect.Discard.Because(destroys.Reason)
	}
	if word.Wild(text) {
		c.note(changes.Because("runs SQL that is known only at run time"))
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		for _, escape := range [...]string{`\!`, ".shell ", ".system ", "system "} {
			if before, code, found := strings.Cut(line, escape); found && (before == "" || escape == `\!`) {
				c.Eval(code, Start{})
			}
		}
	}
	for _, words := range sqlStatements(text) {
		uses := func(patterns string) bool {
			return slices.ContainsFunc(words, func(w string) bool { return word.Among(w, patterns) })
		}
		calls := slices.ContainsFunc(words, func(w string) bool {
			name, isCall := strings.CutSuffix(w, "(")
			return isCall && !word.Among(name, readingFunctions)
		})
		switch first := words[0]; {
		case word.Among(first, `SHOW DESC DESCRIBE .TABLES .SCHEMA .DUMP .INDEXES .HEADERS .MODE .DATABASES \D* \L \L+ \X \CONNINFO USE`) && !uses(`\O \G* \! \COPY \I`) && !calls:
		case uses("DROP TRUNCATE DELETE DROPDATABASE") && first != "CREATE" && first != "GRANT", first == "UPDATE" && !uses("WHERE"), uses("PROGRAM SHUTDOWN"):
			c.note(destroys)
		case word.Among(first, "SELECT WITH EXPLAIN VALUES TABLE") && !calls && !uses(`INTO INSERT UPDATE MERGE CREATE \*`):
		case first == "PRAGMA" && !uses("=") && !calls:
		default:
			c.note(changes)
		}
	}
}

// sqlStatements splits SQL into statements of upper-case words, without their
// strings. A name that is called ends in "(".
func sqlStatements(text string) (statements [][]string) {
	var words []string
	end := func() {
		if len(words) > 0 {
			statements, words = append(statements, words), nil
		}
	}
	for text != "" {
		n := 1
		switch b := text[0]; {
		case b == ';', b == '\n' && len(words) > 0 && strings.ContainsAny(words[0][:1], `.\`):
			end()
		case b == '\'' && !strings.Contains(text, `\'`): // dialects disagree about that escape
			n = strings.IndexByte(text[1:], b) + 2
		case b == '=':
			words = append(words, "=")
		case b == '(' && len(words) > 0 && !strings.HasSuffix(words[len(words)-1], "(") && words[len(words)-1] != "=":
			words[len(words)-1] += "("
		case isNameByte(b) || b == '\\' || b == '.' && len(words) == 0:
			for n < len(text) && (isNameByte(text[n]) || b == '\\' && strings.ContainsAny(text[n:n+1], "!+")) {
				n++
			}
			words = append(words, strings.ToUpper(text[:n]))
		}
		text = text[n:]
	}
	end()
	return statements
}

// sqlInput accounts for a client that was given no statement as an argument.
func (c *call) sqlInput() {
	switch {
	case c.in.Fed:
		c.sql(c.in.Text)
	case word.Among(c.name, "sqlite* duckdb"):
		c.note(effect.Change.Because("opens a database"))
	default:
		c.note(effect.Remote.Because("opens a database session"))
	}
}

func (c *call) redis() {
	command := strings.ToUpper(c.operand(0))
	if c.in.Fed && command == "" {
		command = strings.ToUpper(strings.Join(strings.Fields(c.in.Text), " "))
		if strings.Contains(command, "FLUSH") || strings.Contains(command, "DEL ") {
			command = "DEL"
		}
	}
	switch {
	case word.Among(command, "FLUSHALL FLUSHDB DEL UNLINK HDEL SHUTDOWN LTRIM DEBUG SWAPDB REPLICAOF SLAVEOF"):
		c.note(effect.Drop.Because("deletes data in a database"))
	case word.Among(command, `PING INFO GET MGET KEYS *SCAN TTL PTTL TYPE EXISTS DBSIZE HGET HGETALL HKEYS HLEN LRANGE LLEN SMEMBERS SCARD ZRANGE ZCARD
		ZSCORE STRLEN MONITOR XRANGE XLEN`), word.Among(strings.ToUpper(c.operand(1)), "GET LIST USAGE") && word.Among(command, "CONFIG CLIENT MEMORY SLOWLOG"):
		c.note(effect.Fetch.Because("queries a database"))
	default:
		c.note(effect.Remote.Because("changes a database"))
	}
}

func (c *call) mongo() {
	c.note(effect.Remote.Because("runs code in a database"))
	names, _ := splitCode(strings.Join(c.values("--eval"), "\n") + "\n" + c.in.Text)
	if slices.ContainsFunc(names, func(name string) bool {
		return word.Among(name, "drop* delete* remove findOneAndDelete shutdownServer")
	}) {
		c.note(effect.Drop.Because("deletes data in a database"))
	}
}
