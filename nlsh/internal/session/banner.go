package session

import (
	"fmt"
	"strings"

	"github.com/nlsh-project/nlsh/nlsh/internal/app"
)

func (s *Session) banner() {
	s.Screen.Note(fmt.Sprintf("nlsh %s · shell: %s · model: %s · voice: %s",
		app.Version(), s.shellName(), s.modelName(), s.voiceName()))
	inputs := s.Inputs()
	ways := []string{"Type a command or plain English"}
	if inputs.Chat != "" {
		ways = append(ways, inputs.Chat+"text chats")
	}
	if inputs.Force != "" {
		ways = append(ways, inputs.Force+"cmd runs as typed")
	}
	if inputs.Voice != "" {
		ways = append(ways, inputs.Voice+" listens")
	}
	s.Screen.Note(strings.Join(append(ways, "/help"), " · "))
	s.warnOfSkipping()
	s.warnOfConfig()
}

func (s *Session) modelName() string {
	named, _ := s.Config.FindAgent(s.Config.Agent) // reported with the first request
	if connection, err := s.Config.Connect(named); err == nil {
		return connection.Model
	}
	return "none (run nlsh setup)"
}

func (s *Session) warnOfSkipping() {
	if s.Flags.SkipPermissions {
		s.Screen.Warn(fmt.Sprintf("warning: --dangerously-skip-permissions runs proposals up to %s risk without asking", s.Flags.MaxRisk))
	}
}

func (s *Session) warnOfConfig() {
	for _, problem := range s.Config.Problems {
		s.Screen.Warn(problem.Error())
	}
	if len(s.Config.Problems) > 0 {
		s.Screen.Note("Until that is mended, every proposal is asked about.")
	}
	if len(s.Config.Untrusted) > 0 {
		s.Screen.Note("This project has nlsh settings that are not in use; /trust shows them.")
	}
}
