package nlsh_test

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/nlsh-project/nlsh/internal/testrig/fakemodel"
	"github.com/nlsh-project/nlsh/internal/testrig/sshd"
)

func startHost(ts *testscript.TestScript, _ bool, args []string) {
	server, err := sshd.New(sshd.Options{Shell: args[0], Client: "SendEnv *_KEY PASSED"})
	ts.Check(err)
	ts.Defer(server.Close)
	ts.Setenv("PATH", server.Bin+":"+ts.Getenv("PATH"))
	ts.Setenv("THERE", server.Home)
}

func reaching(server *sshd.Server, command ...string) setting {
	return setting{command: command, env: []string{"PATH=" + server.Bin + ":" + os.Getenv("PATH")}}
}

func writeThere(t *testing.T, server *sshd.Server, name, text string) {
	t.Helper()
	name = filepath.Join(server.Home, name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestRemoteAtThePrompt(t *testing.T) {
	eachShell(t, func(t *testing.T, shell string) {
		server := sshd.Start(t, sshd.Options{Shell: shell})
		writeThere(t, server, "."+shell+"rc", "alias greet='echo hello from $((6*7))'\n")
		writeThere(t, server, "project/only-there.txt", "far away\n")
		u := sitDown(t, reaching(server), fakemodel.Command("echo once >>count; echo begun-$((1+1)); sleep 60", "Takes a while.", true))
		u.run("kept=local; echo $((1+2))", "3")
		u.run("/remote box", "nlsh[box]:~")
		u.run("greet", "hello from 42")
		u.run("cd project", "nlsh[box]:~/project")
		u.Type("cat only-")
		u.Press("Tab")
		u.Wait("only-there.txt")
		u.run("", "far away")
		u.enter("echo asleep-$((1+1)); sleep 60", "asleep-2")
		u.Press("C-c")
		u.prompt()

		u.enter("please do the slow thing for me", "box", execute)
		u.enter("y", "begun-2")
		server.Refuse(true)
		server.Cut()
		u.Expect("outcome is unknown")
		u.prompt()
		u.run("echo nowhere", "cannot reach box")
		server.Refuse(false)
		u.run("echo ran $(wc -l <count) time", "Reconnected to box", "ran 1 time")
		u.wantUnseen(offerFix)

		server.Cut()
		u.Expect("the link to box dropped")
		u.run("/local", "nlsh:~")
		u.run("echo still $kept", "still local")
		if left, _ := os.ReadDir(server.Temp); len(left) > 0 {
			t.Errorf("left on the host: %v", left)
		}
	})
}

func TestSSHAsksItsOwnQuestionsOnce(t *testing.T) {
	t.Parallel()
	server := sshd.Start(t, sshd.Options{Passphrase: "open sesame", Client: "HostKeyAlias stranger"})
	u := launch(t, reaching(server, "nlsh", "--remote", "box"))
	u.Expect("continue connecting")
	u.enter("yes", "Enter passphrase")
	u.run("open sesame", "nlsh[box]:~")
	u.run("echo $((6*7))", "42")
	if server.Logins() != 1 {
		t.Errorf("%d logins", server.Logins())
	}

	server.Cut()
	u.Expect("dropped")
	u.enter("echo $((6*8))", "Enter passphrase")
	u.Press("C-c")
	u.prompt()
	u.enter("echo $((6*9))", "Enter passphrase")
	u.run("open sesame", "54")
	u.wantUnseen("sesame")
}
