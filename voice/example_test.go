package voice_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/nlsh-project/nlsh/voice"
)

func ExampleMicrophone_Record() {
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Second)
	defer stop()
	wav, err := voice.Microphone{}.Record(ctx, nil)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(len(wav), "bytes of speech, ready for a transcriber")
}

func ExampleSpeaker_Say() {
	if err := (voice.Speaker{}).Say(context.Background(), "The build has **passed**."); err != nil {
		log.Print(err)
	}
}

func ExampleNormalize() {
	fmt.Println(voice.Normalize("add read me dot MD with dash dash force", []string{"README.md"}))
	// Output: add README.md with --force
}

func ExampleCutWords() {
	fmt.Println(voice.CutWords("Computer, show the disk space.", "computer"))
	// Output: show the disk space. true
}

func ExampleHint() {
	fmt.Println(voice.Hint([]string{"main.py", "Makefile"}))
	// Output: A request to a Unix shell. Words: git, grep, sudo, --force, main.py, Makefile.
}
