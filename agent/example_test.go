package agent_test

import (
	"context"
	"fmt"

	"github.com/tmc/langchaingo/llms/fake"

	"github.com/nlsh-project/nlsh/agent"
)

func ExampleAgent_Do() {
	a := agent.Agent{
		Model: fake.NewFakeLLM([]string{"```sh\ndu -sh .\n```"}), // any llms.Model
		Propose: func(_ context.Context, proposal agent.Proposal) agent.Outcome {
			fmt.Println(proposal.Command)
			return agent.Outcome{} // declined; set Ran after running it
		},
	}
	if _, err := a.Do(context.Background(), agent.Request{Text: "how big is this folder"}); err != nil {
		fmt.Println(err)
	}
	// Output: du -sh .
}
