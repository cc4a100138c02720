package interpreter

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nlsh-project/nlsh/internal/testrig/poll"
	"github.com/nlsh-project/nlsh/internal/testrig/sshd"
)

type remoteRig struct {
	*Remote
	*testing.T
	server *sshd.Server
}

func sshEnv(server *sshd.Server) []string {
	return []string{"PATH=" + server.Bin + ":" + os.Getenv("PATH"), "SHELL=/bin/sh", "TERM=xterm"}
}

func connectTo(t *testing.T, server *sshd.Server) remoteRig {
	t.Helper()
	remote, err := Connect(t.Context(), sshd.Host, RemoteOptions{Env: sshEnv(server)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { remote.Close() })
	return remoteRig{remote, t, server}
}

func (r remoteRig) shell(options Options) *Shell {
	r.Helper()
	shell, err := r.Start(options)
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { shell.Close() })
	return shell
}

func (r remoteRig) expect(shell *Shell, command, want string) {
	r.Helper()
	result, err := shell.Run(r.Context(), Command{Text: command})
	if err != nil || strings.TrimSpace(result.Output) != want {
		r.Fatalf("%s: %+v, %v; want %q", command, result, err, want)
	}
}

// once does something as soon as a file appears in the host's home.
func (r remoteRig) once(name string, do func()) {
	go func() {
		if poll.Reached(func() bool { _, err := os.Stat(filepath.Join(r.server.Home, name)); return err == nil }) {
			do()
		}
	}()
}

func inFolder(t *testing.T, folder, script string) string {
	t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = folder
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func onEachHost(t *testing.T, test func(r remoteRig, options Options)) {
	t.Parallel()
	for _, login := range []string{"bash", "zsh"} {
		for _, interactive := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s,terminal=%t", login, interactive), func(t *testing.T) {
				t.Parallel()
				r := connectTo(t, sshd.Start(t, sshd.Options{Shell: login}))
				if got := string(r.Scope().Dialect()); got != login {
					t.Errorf("the shell is %s", got)
				}
				test(r, Options{Interactive: interactive})
			})
		}
	}
}

func TestRemoteShell(t *testing.T) {
	onEachHost(t, func(r remoteRig, options Options) {
		shell := r.shell(options)
		scope := shell.Scope()
		r.expect(shell, "echo $PWD", r.server.Home)
		if _, defined := scope.Alias("ll"); defined || len(scope.Host().Programs("/bin:/usr/bin")) < 10 {
			r.Error("ll is defined, or there are no programs")
		}
		_, absent := scope.Host().Stat(r.server.Home + "/bin/tool")
		r.expect(shell, "mkdir bin; touch bin/tool; chmod +x bin/tool; alias ll='ls -l'; f() { :; }; cd bin", "")
		_, found := scope.Host().LookPath("tool", "/usr/bin:"+r.server.Home+"/bin")
		alias, _ := scope.Alias("ll")
		if _, isFunction := scope.Function("f"); !errors.Is(absent, fs.ErrNotExist) || !found || alias != "ls -l" || !isFunction {
			r.Errorf("before: %v; after: %t, %q, %t", absent, found, alias, isFunction)
		}

		ctx, cancel := context.WithCancel(r.Context())
		r.once("asleep", cancel)
		if result, err := shell.Run(ctx, Command{Text: "kept=1; sh -c 'touch ~/asleep; exec sleep 60'"}); err != nil || !result.Interrupted || result.Restarted {
			r.Fatalf("interrupted: %+v, %v", result, err)
		}
		r.expect(shell, "echo $kept", "1")
		if result, err := shell.Run(r.Context(), Command{Text: "exit 255"}); err != nil || result.Status != 255 {
			r.Fatalf("exit 255: %+v, %v", result, err)
		}

		r.once("count", r.server.Cut)
		_, err := shell.Run(r.Context(), Command{Text: "echo once >>~/count; sleep 5"})
		if !errors.Is(err, ErrOutcomeUnknown) || !errors.Is(err, ErrUnreachable) {
			r.Fatalf("cut: %v", err)
		}
		r.expect(shell, "echo $PWD $(cat ~/count)", r.server.Home+"/bin once")
	})
}

// Nothing tells nlsh whether the request arrived.
func TestASilentLinkIsNoticedAndNothingIsSentAgain(t *testing.T) {
	t.Parallel()
	r := connectTo(t, sshd.Start(t, sshd.Options{}))
	shell := r.shell(Options{})
	r.expect(shell, "cd /usr", "")
	r.server.Freeze()
	if _, err := shell.Run(t.Context(), Command{Text: "touch ~/resent"}); !errors.Is(err, ErrOutcomeUnknown) {
		t.Fatal(err)
	}
	r.server.Cut()
	r.expect(shell, "pwd; ls ~", "/usr")
}

func TestRemoteStreamsAreExactUnderAnAwkwardSetup(t *testing.T) {
	t.Parallel()
	for login, rc := range map[string]string{"fish": ".config/fish/config.fish", "zsh": ".zshenv", "bash": ".bashrc", "dash": ".profile"} {
		t.Run(login, func(t *testing.T) {
			t.Parallel()
			tally := filepath.Join(t.TempDir(), "local-commands")
			server := sshd.Start(t, sshd.Options{Shell: login, Client: "RemoteCommand exec tmux\nRequestTTY force\nStdinNull yes\nSessionType none\n" +
				"ControlMaster auto\nControlPath " + shortFolder(t) + "/%C\nPermitLocalCommand yes\nLocalCommand echo ran | tee -a " + tally})
			inFolder(t, server.Home, "mkdir -p .config/fish; echo 'echo chatter' >"+rc)
			r := connectTo(t, server)

			data := make([]byte, 1<<20)
			rand.Read(data)
			var stdout, stderr bytes.Buffer
			shell := r.shell(Options{Stdin: bytes.NewReader(data), Stdout: &stdout})
			result, err := shell.Run(t.Context(), Command{Text: `cat; printf 'a\r\n' >&2; (exit 9)`, Stderr: &stderr})
			if err != nil || result.Status != 9 || !bytes.Equal(stdout.Bytes(), data) || stderr.String() != "a\r\n" {
				t.Errorf("%v, status %d, %d bytes, stderr %q", err, result.Status, stdout.Len(), &stderr)
			}
			r.expect(r.shell(Options{Interactive: true}), `echo '!\%'`, `!\%`)
			if output, err := r.Scope().Host().Output(t.Context(), "sh", "-c", "echo \"it's\" >&2; exit 1"); string(output) != "it's\n" || err == nil {
				t.Errorf("Output: %q, %v", output, err)
			}
			if left := inFolder(t, server.Temp, "ls -A | sed /fish/d; cat "+tally); left != "ran\n" || server.Logins() != 1 {
				t.Errorf("%d logins; left: %q", server.Logins(), left)
			}
		})
	}
}

func TestTheUsersOwnConnectionIsJoinedAndLeftOpen(t *testing.T) {
	t.Parallel()
	server := sshd.Start(t, sshd.Options{Client: "ControlPath " + shortFolder(t) + "/%C"})
	ssh := func(args ...string) error { return exec.Command(server.Bin+"/ssh", append(args, sshd.Host)...).Run() }
	if err := ssh("-MNf"); err != nil {
		t.Fatal(err)
	}
	r := connectTo(t, server)
	r.expect(r.shell(Options{}), "echo joined", "joined")
	if err := cmp.Or(r.Close(), ssh("-O", "exit")); err != nil || server.Logins() != 1 {
		t.Errorf("%v after %d logins", err, server.Logins())
	}
}

func TestControlPersistSparesTheNextLogin(t *testing.T) {
	t.Parallel()
	server := sshd.Start(t, sshd.Options{Client: "ControlMaster auto\nControlPersist 60\nControlPath " + shortFolder(t) + "/%C"})
	for range 2 {
		r := connectTo(t, server)
		r.expect(r.shell(Options{}), "echo here", "here")
		r.Close()
	}
	if server.Logins() != 1 {
		t.Errorf("%d logins", server.Logins())
	}

	server.Freeze() // the connection that was kept open is dead, and does not know it
	r := connectTo(t, server)
	r.expect(r.shell(Options{}), "echo again", "again")
}

// shortFolder has a path that leaves room for a socket's name.
func shortFolder(t *testing.T) string {
	folder, err := os.MkdirTemp("/tmp", "nlsh") //nolint:usetesting // t.TempDir is too long
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(folder) })
	return folder
}

func TestAJumpHostIsUsed(t *testing.T) {
	t.Parallel()
	server := sshd.Start(t, sshd.Options{Client: "ProxyJump gate\nHost gate\nProxyCommand none\nPort {port}\nHost box"})
	r := connectTo(t, server)
	shell := r.shell(Options{})
	r.expect(shell, "cd /usr; pwd", "/usr")
	if server.Logins() != 2 {
		t.Errorf("%d logins, want one for each hop", server.Logins())
	}
	r.once("begun", server.Cut)
	if _, err := shell.Run(t.Context(), Command{Text: "touch ~/begun; sleep 5"}); !errors.Is(err, ErrOutcomeUnknown) {
		t.Fatal(err)
	}
	r.expect(shell, "pwd", "/usr")
}

func TestAHostThatAllowsFewSessions(t *testing.T) {
	t.Parallel()
	server := sshd.Start(t, sshd.Options{Server: "MaxSessions 2"})
	r := connectTo(t, server)
	r.expect(r.shell(Options{Stdin: strings.NewReader("piped")}), "cat", "piped")

	server.Refuse(true) // as if another login took a password
	for _, interactive := range []bool{false, true} {
		if _, err := r.shell(Options{Interactive: interactive}).Run(t.Context(), Command{Text: "true"}); err == nil || !strings.Contains(err.Error(), "MaxSessions") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnAwkwardFolderIsFoundAgain(t *testing.T) {
	onEachHost(t, func(r remoteRig, options Options) {
		const name = "~ it's \"$(odd)\" 100% \\n !\n-é"
		if err := os.Mkdir(filepath.Join(r.server.Home, name), 0o700); err != nil {
			r.Fatal(err)
		}
		options.Dir = name
		shell := r.shell(options)
		r.once("begun", r.server.Cut)
		if _, err := shell.Run(r.Context(), Command{Text: "echo inside >mark; touch ~/begun; sleep 5"}); !errors.Is(err, ErrOutcomeUnknown) {
			r.Fatal(err)
		}
		r.expect(shell, "cat mark", "inside")
		if dir := shell.Scope().Dir(); dir != r.server.Home+"/"+name {
			r.Errorf("in %q", dir)
		}
	})
}

func TestConnectRefuses(t *testing.T) {
	t.Parallel()
	server := sshd.Start(t, sshd.Options{Client: "HostKeyAlias stranger\nBatchMode yes"})
	for name, want := range map[string]string{
		sshd.Host: "Host key verification failed", "-V": "not a host", "me@-V": "not a host", "a;b": "not a host", "": "not a host",
	} {
		if _, err := Connect(t.Context(), name, RemoteOptions{Env: sshEnv(server)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestASlowLinkKeepsInStep(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		r := connectTo(t, sshd.Start(t, sshd.Options{}))
		var screen transcript
		shell := r.shell(Options{Program: program, Interactive: true, Stdout: &screen})
		<-shell.Ready()
		r.server.Delay(600 * time.Millisecond) // the shell repeats itself twice before it is answered
		for _, word := range []string{"one", "two", "three"} {
			r.expect(shell, "echo "+word+" | tee -a log", word)
		}
		if log := inFolder(t, r.server.Home, "cat log"); !slices.Equal(strings.Fields(screen.String()), strings.Fields(log)) {
			t.Errorf("ran %q and showed %q", log, screen.String())
		}
	})
}

func describeTree(t *testing.T, folder string) (tree []string) {
	t.Helper()
	err := filepath.Walk(folder, func(name string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		line := fmt.Sprintf("%q %s ", name[len(folder):], info.Mode())
		if target, err := os.Readlink(name); err == nil {
			line += target
		} else {
			data, _ := os.ReadFile(name)
			line += fmt.Sprint(info.ModTime().Unix(), " ", sha256.Sum256(data))
		}
		tree = append(tree, line)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestTransfers(t *testing.T) {
	t.Parallel()
	r, here, ctx := connectTo(t, sshd.Start(t, sshd.Options{})), t.TempDir(), t.Context()
	inFolder(t, here, `mkdir -p tree/locked tree/empty outside; cd tree; head -c 3000001 /dev/urandom >large; : >none
echo x >locked/file; echo y >$'-rf \n$(touch z) *\'"\\'; ln -s ../outside link; ln -s nowhere dangling
chmod 751 large; chmod 400 none; touch -t 200102030405 large; chmod 555 locked`)
	t.Cleanup(func() { inFolder(t, here, "chmod -R u+w .") })
	if err := cmp.Or(r.Upload(ctx, here+"/tree", "."), r.Download(ctx, "~/tree", here+"/back")); err != nil {
		t.Fatal(err)
	}
	for _, copied := range []string{r.server.Home + "/tree", here + "/back"} {
		if got, want := describeTree(t, copied), describeTree(t, here+"/tree"); !slices.Equal(got, want) {
			t.Errorf("%s is\n%q, want\n%q", copied, got, want)
		}
	}

	// A folder is merged into one that exists, but never through a link.
	inFolder(t, r.server.Home, "mkdir -p more/empty evil/link; echo new >more/empty/new; echo new >more/none; echo bad >evil/link/planted")
	merged, planted := r.Download(ctx, "more/.", here+"/back"), r.Download(ctx, "evil/.", here+"/back")
	if got := inFolder(t, here, "cat back/{none,empty/new,locked/file}; ls -A outside"); merged != nil || planted == nil || got != "new\nnew\nx\n" {
		t.Errorf("merged: %v; through a link: %v; %q", merged, planted, got)
	}
	for target, want := range map[string]string{"missing/file": "cannot write in box:", "missing/": "cannot write to box:", "/dev/null": "another kind of file"} {
		if err := r.Upload(ctx, here+"/tree/large", target); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("to %s: %v", target, err)
		}
	}
}

func TestACutTransferLeavesTheOldFileAndNothingElse(t *testing.T) {
	t.Parallel()
	r, here := connectTo(t, sshd.Start(t, sshd.Options{})), t.TempDir()
	folders := []string{here, r.server.Home}
	for _, folder := range folders {
		inFolder(t, folder, "rm -f .zshrc; echo old >target; head -c 20000000 /dev/zero >large")
	}
	for _, move := range []func() error{
		func() error { return r.Upload(t.Context(), here+"/large", "target") },
		func() error { return r.Download(t.Context(), "large", here+"/target") },
	} {
		r.server.CutAfter(5_000_000)
		if err := move(); !errors.Is(err, ErrUnreachable) {
			t.Errorf("got %v", err)
		}
		for _, folder := range folders {
			poll.Until(t, "the partial copy to go", func() bool { return inFolder(t, folder, "ls -A; head -c 9 target") == "large\ntarget\nold\n" })
		}
	}
}
