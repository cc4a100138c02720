package cache_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/nlsh-project/nlsh/cache"
)

func Example() {
	dir, err := os.MkdirTemp("", "cache")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	commands := cache.New(filepath.Join(dir, "cache.db"), cache.Options{})
	defer commands.Close()

	ctx, here := context.Background(), cache.Place{OS: "linux", Shell: "bash", Dir: "/home/ada"}
	for _, answer := range []cache.Answer{
		{Request: "how much disk space is free", Command: "df -h"},
		{Request: "kill what is on port 8080", Command: "kill 4312"},
		{Request: "delete it", Command: "rm notes.txt"},
	} {
		if _, err := commands.Remember(ctx, answer, here); err != nil {
			fmt.Println(err)
		}
		entry, found, _ := commands.Lookup(ctx, answer.Request, here)
		fmt.Printf("%s: %t %q\n", answer.Request, found, entry.Command)
	}
	// Output:
	// how much disk space is free: true "df -h"
	// kill what is on port 8080: false ""
	// delete it: false ""
}
