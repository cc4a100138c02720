package store

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestLines(t *testing.T) {
	s, ctx := newStore(t), t.Context()
	check(t, s.ImportLines(ctx, []string{"ls", "ls", " private", "", "\t", "echo 100%", "for x\ndo y\ndone", "cat \xff"}))
	check(t, s.AddLine(ctx, "ls"))
	equal(t, must(s.Lines(ctx, 0)), []string{"ls", "echo 100%", "for x\ndo y\ndone", "cat \xff", "ls"})
	equal(t, must(s.Lines(ctx, 2)), []string{"cat \xff", "ls"})

	found := must(s.SearchLines(ctx, Filter{Search: "%"}))
	equal(t, len(found), 1)
	equal(t, must(s.DeleteLines(ctx, Filter{IDs: []int64{found[0].ID, 999}})), 1)
	equal(t, must(s.DeleteLines(ctx, Filter{Before: time.Now().Add(-time.Hour)})), 0)
	equal(t, must(s.DeleteLines(ctx, Filter{})), 4)
}

func TestEntries(t *testing.T) {
	s, ctx := newStore(t), t.Context()
	want := []Entry{
		{ID: 1, Time: time.UnixMilli(5000), Host: "web", Dir: "/srv", Request: "list", Command: "ls", Source: SourceAgent, Level: "safe", Decision: "approved", Status: new(0)},
		{ID: 2, Time: time.UnixMilli(6000), Request: "wipe", Command: "rm x", Source: SourceCache, Decision: "declined"},
	}
	for _, e := range append(want, Entry{Request: " private", Command: "ls"}, Entry{Source: SourceTyped, Command: " ls"}) {
		check(t, s.Record(ctx, e))
	}
	equal(t, must(s.Entries(ctx, Filter{})), want)
	equal(t, must(s.Entries(ctx, Filter{Limit: 1})), want[1:])
	equal(t, must(s.Entries(ctx, Filter{Search: "LIST"})), want[:1])
}

func commands(entries []Entry, err error) []string {
	var list []string
	for _, e := range must(entries, err) {
		list = append(list, e.Command)
	}
	return list
}

func TestRecall(t *testing.T) {
	s, ctx := newStore(t), t.Context()
	check(t, s.Record(ctx, Entry{Request: "make a folder for expenses", Command: "mkdir costs"}))
	check(t, s.Record(ctx, Entry{Request: "shrink the holiday pictures", Command: "mogrify"}))
	check(t, s.Record(ctx, Entry{Host: "web", Request: "list expenses", Command: "remote"}))
	for i := range 10 {
		check(t, s.Record(ctx, Entry{Command: fmt.Sprint("echo ", i), Source: SourceTyped}))
	}
	latest := []string{"echo 7", "echo 8", "echo 9"}
	equal(t, commands(s.Recall(ctx, "do that again", "", 1000, nil)), latest)
	equal(t, commands(s.Recall(ctx, "go to that expense place we made earlier", "", 1000, nil)), append([]string{"mkdir costs"}, latest...))
	equal(t, commands(s.Recall(ctx, "expenses", "", 130, nil)), []string{"mkdir costs", "echo 9"})
	equal(t, commands(s.Recall(ctx, "expenses", "web", 1000, nil)), []string{"remote"})
	for _, request := range []string{`"`, `x" OR "mogrify`[:5], "NEAR(x y) NOT * ^ request:", "'; DROP TABLE entries; --", "\x00\xff", "²", strings.Repeat("word ", 1e5)} {
		equal(t, commands(s.Recall(ctx, request, "", 1000, nil)), latest)
	}

	equal(t, commands(s.EntriesWithoutVector(ctx, "mini", 0)), []string{"remote", "mogrify", "mkdir costs"})
	check(t, s.SetEntryVectors(ctx, "mini", map[int64][]float32{1: {0, 2}, 2: {3, 0}, 3: {1, 0}, 999: {1, 0}}))
	equal(t, commands(s.EntriesWithoutVector(ctx, "mini", 0)), nil)
	equal(t, len(must(s.EntriesWithoutVector(ctx, "other", 0))), 3)
	equal(t, commands(s.Recall(ctx, "resize photos", "", 1000, &Embedding{"mini", []float32{1, 0.1}})), append([]string{"mogrify"}, latest...))
	equal(t, commands(s.Recall(ctx, "resize photos", "", 1000, &Embedding{"other", []float32{1, 0.1}})), latest)
	equal(t, commands(s.Recall(ctx, "resize photos", "", 1000, &Embedding{"mini", []float32{1, 0, 0}})), latest)
}

func TestConversations(t *testing.T) {
	s, ctx := newStore(t), t.Context()
	if _, err := s.LatestConversation(ctx); !errors.Is(err, ErrNoConversation) {
		t.Errorf("LatestConversation = %v, want ErrNoConversation", err)
	}
	turn := []Message{
		{Role: RoleUser, Text: "what is here\nin detail"},
		{Role: RoleAssistant, ToolCalls: []ToolCall{{ID: "1", Name: "run_shell", Arguments: `{"command":"ls"}`}}},
		{Role: RoleTool, Text: "a b", ToolCallID: "1", ToolName: "run_shell"},
	}
	old, later := time.UnixMilli(1000), time.UnixMilli(9000)
	check(t, s.AppendTurn(ctx, Conversation{ID: "abc1", Model: "small", Updated: old}, turn))
	check(t, s.AppendTurn(ctx, Conversation{ID: "abd2", Agent: "git", Updated: old}, turn))
	check(t, s.AppendTurn(ctx, Conversation{ID: "abc1", Title: "ignored", Model: "big", Updated: later}, turn[:1]))

	want := Conversation{ID: "abc1", Title: "what is here", Model: "big", Created: old, Updated: later, Messages: 4}
	equal(t, must(s.LatestConversation(ctx)), want)
	equal(t, must(s.Conversation(ctx, "abc")), want)
	equal(t, must(s.Conversations(ctx, ConversationFilter{Model: "big"})), []Conversation{want})
	equal(t, must(s.Conversations(ctx, ConversationFilter{Agent: "git"}))[0].ID, "abd2")
	equal(t, must(s.Messages(ctx, "abc1")), append(turn, turn[0]))
	for prefix, message := range map[string]string{"ab": "give more", "%": "no saved", "": "no saved"} {
		if err := s.DeleteConversation(ctx, prefix); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("DeleteConversation(%q) = %v, want %q", prefix, err, message)
		}
	}

	summary := []Message{{Role: RoleAssistant, Text: "summary"}}
	check(t, s.ReplaceMessages(ctx, Conversation{ID: "abc1"}, summary))
	equal(t, must(s.PruneConversations(ctx, later)), 1)
	equal(t, must(s.Messages(ctx, "abc1")), summary)
	equal(t, must(s.Messages(ctx, "abd2")), nil)

	check(t, s.exec(ctx, `UPDATE messages SET body = '{"v":2}'`))
	if _, err := s.Messages(ctx, "abc1"); !errors.Is(err, ErrNewer) {
		t.Errorf("Messages = %v, want ErrNewer", err)
	}
}

func TestAFlagIsSetOnce(t *testing.T) {
	s, ctx := newStore(t), t.Context()
	equal(t, must(s.SetFlag(ctx, "offered")), true)
	equal(t, must(s.SetFlag(ctx, "offered")), false)
	equal(t, must(s.Flag(ctx, "offered")), true)
	equal(t, must(s.Flag(ctx, "other")), false)
}
