// Command nlsh is a shell that also takes plain English.
package main

import (
	"os"

	"github.com/nlsh-project/nlsh/nlsh"
)

func main() { os.Exit(nlsh.Main(os.Args[1:])) }
