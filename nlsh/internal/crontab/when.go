package crontab

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type timeField struct {
	name        string
	least, most int
	words       string
}

func timeFields() []timeField {
	return []timeField{
		{"minute", 0, 59, ""},
		{"hour", 0, 23, ""},
		{"day", 1, 31, ""},
		{"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
		{"weekday", 0, 7, "sun mon tue wed thu fri sat"},
	}
}

// When checks a schedule, and returns it as cron spells it.
func When(text string) (string, error) {
	words, fields := strings.Fields(strings.ToLower(text)), timeFields()
	if len(words) == 1 {
		if name := strings.TrimPrefix(words[0], "@"); slices.Contains(strings.Fields("hourly daily midnight weekly monthly yearly annually reboot"), name) {
			return "@" + name, nil
		}
	}
	if len(words) != len(fields) {
		return "", fmt.Errorf(`cannot read the schedule %q; give hourly, daily, weekly, monthly, or cron's five fields in quotes, as in "30 9 * * mon-fri"`, text)
	}
	for i, field := range fields {
		for item := range strings.SplitSeq(words[i], ",") {
			if !field.takes(item) {
				return "", fmt.Errorf("%q is no %s in the schedule %q; give %d to %d, *, or a list, range or step of them", item, field.name, text, field.least, field.most)
			}
		}
	}
	return strings.Join(words, " "), nil
}

func (f timeField) takes(item string) bool {
	span, step, stepped := strings.Cut(item, "/")
	if every, err := strconv.ParseUint(step, 10, 8); stepped && (err != nil || every == 0) {
		return false
	}
	from, to, ranged := strings.Cut(span, "-")
	return span == "*" || f.holds(from) && (!ranged || f.holds(to))
}

func (f timeField) holds(value string) bool {
	number, err := strconv.ParseUint(value, 10, 8)
	return err == nil && f.least <= int(number) && int(number) <= f.most || slices.Contains(strings.Fields(f.words), value)
}
