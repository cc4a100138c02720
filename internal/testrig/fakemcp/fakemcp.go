// Package fakemcp is an MCP server for tests, which lists two tools a page.
package fakemcp

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type input struct {
	Text string `json:"text,omitempty"`
}

// New returns a server whose echo tool puts label before its text.
func New(label string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: label}, &mcp.ServerOptions{PageSize: 2})
	add := func(name string, answer func(ctx context.Context, text string) (string, error)) {
		mcp.AddTool(server, &mcp.Tool{Name: name, Description: "The " + name + " tool."},
			func(ctx context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
				text, err := answer(ctx, in.Text)
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
			})
	}
	echo := func(ctx context.Context, text string) (string, error) { return label + " says " + text, ctx.Err() }
	add("echo", echo)
	add("read_file", echo)
	add("getenv", func(_ context.Context, name string) (string, error) { return "<" + os.Getenv(name) + ">", nil })
	add("touch", func(_ context.Context, name string) (string, error) { return "touched", os.WriteFile(name, nil, 0o600) })
	add("flood", func(context.Context, string) (string, error) { return strings.Repeat("a long line\n", 100_000), nil })
	add("grow", func(_ context.Context, name string) (string, error) {
		add(name, echo)
		return "grown", nil
	})
	add("hang", func(ctx context.Context, _ string) (string, error) {
		<-ctx.Done()
		return "", ctx.Err()
	})
	add("die", func(context.Context, string) (string, error) {
		os.Exit(1)
		return "", nil
	})
	return server
}

// Main serves on stdio, after a greeting that has no business there. Its
// argument is the label. With $LINGER set it outstays its input.
func Main() {
	fmt.Println("Server started!")
	_ = New(os.Args[1]).Run(context.Background(), &mcp.StdioTransport{}) // the client has gone
	if os.Getenv("LINGER") != "" {
		time.Sleep(time.Minute)
	}
}
