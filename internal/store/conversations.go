package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// ErrNoConversation means that no saved conversation fits.
var ErrNoConversation = errors.New("no saved conversation")

// Conversation describes a saved conversation.
type Conversation struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"`
	Agent    string    `json:"agent,omitempty"`
	Model    string    `json:"model,omitempty"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`
	Messages int       `json:"messages"` // how many
}

// ConversationFilter chooses conversations. The zero value chooses them all.
type ConversationFilter struct {
	Agent, Model string
	Limit        int
}

// NewConversationID returns an ID for a conversation that is about to start.
func NewConversationID() string {
	var id [6]byte
	_, _ = rand.Read(id[:]) // documented never to fail
	return hex.EncodeToString(id[:])
}

// AppendTurn adds messages to the conversation c.ID, which it starts if need be.
// The first title stays, and the latest agent and model. With no title, the
// start of the user's message is used. A zero Updated means now.
func (s *Store) AppendTurn(ctx context.Context, c Conversation, messages []Message) error {
	return s.save(ctx, c, messages, false)
}

// ReplaceMessages is AppendTurn in place of what was saved, as after compaction.
func (s *Store) ReplaceMessages(ctx context.Context, c Conversation, messages []Message) error {
	return s.save(ctx, c, messages, true)
}

func (s *Store) save(ctx context.Context, c Conversation, messages []Message, replace bool) error {
	if c.ID == "" {
		return errors.New("cannot save a conversation that has no ID")
	}
	if i := slices.IndexFunc(messages, func(m Message) bool { return m.Role == RoleUser }); c.Title == "" && i >= 0 {
		c.Title = messages[i].Text
	}
	// Redact before shortening: half a secret would not be recognised.
	title, agent, model := headline(s.redact(c.Title)), s.redact(c.Agent), s.redact(c.Model)
	bodies := make([]string, len(messages))
	for i, message := range messages {
		bodies[i] = s.encode(message)
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO conversations VALUES (?1, ?2, ?3, ?4, ?5, ?5)
			ON CONFLICT DO UPDATE SET title = iif(title = '', ?2, title), agent = ?3, model = ?4, updated = ?5`,
			c.ID, title, agent, model, stamp(c.Updated))
		if err == nil && replace {
			_, err = tx.ExecContext(ctx, `DELETE FROM messages WHERE conversation = ?`, c.ID)
		}
		for i := 0; i < len(bodies) && err == nil; i++ {
			_, err = tx.ExecContext(ctx, `INSERT INTO messages (conversation, body) VALUES (?, ?)`, c.ID, bodies[i])
		}
		return err
	})
}

func headline(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(fmt.Sprintf("%.80s", line))
}

const selectConversations = `SELECT id, title, agent, model, created, updated,
	(SELECT count(*) FROM messages WHERE conversation = c.id) FROM conversations AS c`

func scanConversation(rows *sql.Rows) (Conversation, error) {
	var c Conversation
	var created, updated int64
	err := rows.Scan(&c.ID, &c.Title, &c.Agent, &c.Model, &created, &updated, &c.Messages)
	c.Created, c.Updated = time.UnixMilli(created), time.UnixMilli(updated)
	return c, err
}

// Conversations returns those that the filter chooses, the latest first.
func (s *Store) Conversations(ctx context.Context, filter ConversationFilter) ([]Conversation, error) {
	return collect(ctx, s, scanConversation, selectConversations+` WHERE ?1 IN ('', agent) AND ?2 IN ('', model)
		ORDER BY updated DESC, (SELECT max(id) FROM messages WHERE conversation = c.id) DESC LIMIT ?3`,
		filter.Agent, filter.Model, limitOrAll(filter.Limit))
}

// LatestConversation returns the one last added to, or ErrNoConversation.
func (s *Store) LatestConversation(ctx context.Context) (Conversation, error) {
	found, err := s.Conversations(ctx, ConversationFilter{Limit: 1})
	if err != nil {
		return Conversation{}, err
	}
	if len(found) == 0 {
		return Conversation{}, ErrNoConversation
	}
	return found[0], nil
}

// Conversation finds a conversation by its ID, or by a start of it that no
// other has. If there is none, the error is ErrNoConversation.
func (s *Store) Conversation(ctx context.Context, prefix string) (Conversation, error) {
	found, err := collect(ctx, s, scanConversation, selectConversations+` WHERE ?1 != '' AND instr(id, ?1) = 1 ORDER BY id LIMIT 2`, prefix)
	switch {
	case err != nil:
		return Conversation{}, err
	case len(found) == 0:
		return Conversation{}, fmt.Errorf("%w has the ID %q; nlsh conversations lists them", ErrNoConversation, prefix)
	case len(found) > 1 && found[0].ID != prefix:
		return Conversation{}, fmt.Errorf("%q could be conversation %s or %s; give more of the ID", prefix, found[0].ID, found[1].ID)
	}
	return found[0], nil
}

// Messages returns the messages of the conversation with this whole ID, in order.
func (s *Store) Messages(ctx context.Context, id string) ([]Message, error) {
	return collect(ctx, s, scanMessage, `SELECT body FROM messages WHERE conversation = ? ORDER BY id`, id)
}

// DeleteConversation deletes the conversation that Conversation finds.
func (s *Store) DeleteConversation(ctx context.Context, prefix string) error {
	c, err := s.Conversation(ctx, prefix)
	if err == nil {
		_, err = s.erase(ctx, `DELETE FROM conversations WHERE id = ?`, c.ID)
	}
	return err
}

// PruneConversations deletes those not added to since a time, and counts them.
func (s *Store) PruneConversations(ctx context.Context, before time.Time) (int, error) {
	return s.erase(ctx, `DELETE FROM conversations WHERE updated <= ?`, before.UnixMilli())
}
