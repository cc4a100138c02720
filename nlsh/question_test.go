package nlsh_test

import (
	"testing"

	"github.com/nlsh-project/nlsh/internal/testrig/fakemodel"
)

func TestApprovedCommandRunsInTheLiveShell(t *testing.T) {
	eachShell(t, func(t *testing.T, shell string) {
		u := sitDown(t, setting{shell: shell, files: map[string]string{"sub/keep": ""}}, proposes("cd sub && touch made"))
		u.enter("go into sub and make a file there", "Command: cd sub && touch made", "Explanation: As asked.", "Risk: ", execute)
		u.wantFile("sub/made", false)
		u.run("y", "✓", "nlsh:~/sub")
		u.run("pwd", u.home+"/sub\n")
		u.wantFile("sub/made", true)
		u.wantChats(1)
	})
}

func TestOnlyYesRunsAProposal(t *testing.T) {
	t.Parallel()
	u := sitDown(t, setting{})
	for _, keys := range [][]string{{"n", "Enter"}, {"Enter"}, {"C-c"}, {"C-d"}, {"y", "C-c"}} {
		u.model.Script(proposes("touch made"))
		u.enter("please make a file for me", execute)
		u.Press(keys...)
		u.prompt()
	}
	u.model.Script(proposes("touch made"))
	u.enter("please make a file for me", execute)
	u.enter("yep", "Please answer", execute)
	u.wantFile("made", false)
	u.run("YES", "✓")
	u.wantFile("made", true)
}

func TestKeysTypedBeforeTheQuestionDoNotAnswerIt(t *testing.T) {
	t.Parallel()
	u := sitDown(t, setting{}, proposes("touch made"))
	u.Type("please make a file for me\ry\ry\r")
	u.Expect(execute)
	u.run("n", "nlsh:~")
	u.run("echo $((6 * 7))", "42")
	u.wantFile("made", false)
}

func TestEditRunsTheEditedCommand(t *testing.T) {
	t.Parallel()
	u := sitDown(t, setting{}, proposes("touch made"))
	u.enter("please make a file for me", execute)
	u.enter("e", "Edit: touch made")
	u.run("-by-hand", "✓")
	u.wantFile("made-by-hand", true)
	u.wantFile("made", false)
}

func TestFeedbackGetsANewProposal(t *testing.T) {
	t.Parallel()
	u := sitDown(t, setting{}, proposes("touch first"), proposes("touch second"))
	u.enter("please make a file for me", execute)
	u.enter("f", "Feedback: ")
	u.enter("call it second", "Command: touch second", execute)
	u.wantSent("call it second", true)
	u.run("y", "✓")
	u.wantFile("first", false)
	u.wantFile("second", true)
}

func TestTheLineAfterAQuestionIsItsAnswer(t *testing.T) {
	t.Parallel()
	u := sitDown(t, setting{}, fakemodel.Text("Shall I include hidden files?"), proposes("ls -a"))
	u.run("show me what is in here", "Shall I include hidden files?")
	u.enter("yes", "Command: ls -a", execute)
	u.wantSent("Shall I include hidden files?", true)
}
