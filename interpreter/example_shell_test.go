package interpreter_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/nlsh-project/nlsh/interpreter"
)

func ExampleShell() {
	shell, err := interpreter.Start(interpreter.Options{Program: "bash", Stdout: os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	defer shell.Close()

	for _, text := range []string{"cd /usr; name=world", `echo "hello $name"`, "exit 3", "pwd"} {
		result, err := shell.Run(context.Background(), interpreter.Command{Text: text})
		if err != nil {
			fmt.Println(err)
			return
		}
		if result.Restarted {
			fmt.Println("the shell ended with status", result.Status)
		}
	}
	// Output:
	// hello world
	// the shell ended with status 3
	// /usr
}

func ExampleShell_Scope() {
	shell, err := interpreter.Start(interpreter.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer shell.Close()

	if _, err := shell.Run(context.Background(), interpreter.Command{Text: "alias ll='ls -l'"}); err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(shell.Scope().Alias("ll"))
	// Output: ls -l true
}
