package snapshot

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/safety/internal/treetest"
)

const sampleTree = `
mkdir -p d/sub d/empty ro; echo alpha > a; echo beta > b; echo x > d/x; echo y > d/sub/y; echo z > ro/z
echo twin > h1; ln h1 h2; ln h1 d/h3; ln -s a link; ln -s d dirlink; ln -s nowhere dangling; mkfifo d/pipe
echo odd > $'d/new\nline\t"'; echo odd > $'d/bad\xff\xfe'; echo odd > 'd/-rf *'
chmod 4750 d/x; chmod 400 b; chmod 555 ro; touch -t 200102030405 a d/x d/sub d`

func TestTreesComeBackExactly(t *testing.T) {
	for _, c := range []struct{ command, effects string }{
		{"rm a", "delete a"},
		{"rm -rf d", "delete d/"},
		{"rm h2", "delete h2"},
		{"rm link dangling dirlink", "delete link, delete dangling, delete dirlink/"},
		{"rm dirlink/x", "delete dirlink/x"},
		{"rmdir d/empty", "delete d/empty"},
		{"chmod u+w ro; rm -r ro", "mode ro, delete ro/"},
		{"chmod u+w ro; rm ro/z; chmod u-w ro", "mode ro, delete ro/z"},
		{"echo more >> ro/z", "write ro/z"},
		{"mv a c", "rename a>c"},
		{"mv -f a b", "rename a>b"},
		{"mv d e", "rename d>e"},
		{"mv h1 link2; mv link l", "rename h1>link2, rename link>l"},
		{"mkdir -p n/m; mv a d n/m", "create n/m, rename a>n/m/a, rename d>n/m/d"},
		{"mv a t; mv b a; mv t b", "rename a>t, rename b>a, rename t>b"},
		{"mv d e; echo new > e/x; rm e/sub/y", "rename d>e, write e/x, delete e/sub/y"},
		{"mv a c; rm c", "rename a>c, delete c"},
		{"cp b a", "write a"},
		{"cp -R d e", "write e/"},
		{"echo ALPHA > a; touch -t 200102030405 a", "write a"},
		{"echo more >> h1", "write h1"},
		{"rm h1; echo more >> h2", "delete h1, write h2"},
		{"chmod 600 h1; rm h2", "mode h1, delete h2"},
		{"echo through > link; echo made > dangling", "write link, write dangling"},
		{"sed -i.bak s/a/o/ a h1", "write a, write a.bak, write h1, write h1.bak"},
		{"chmod -R go-rwx d", "mode d/"},
		{"find d -depth ! -type l -exec chmod 000 {} +", "mode d/"},
		{"touch a d", "mode a, mode d"},
		{"gzip a", "consume a, write a.gz"},
		{"ln -sf b link", "delete link, create link"},
		{"ln -f a b", "delete b, create b"},
		{"ln a c", "create c"},
		{"rm a; mkdir a; echo in > a/in", "delete a, create a, write a/in"},
		{"rm -rf d; echo file > d", "delete d/, write d"},
		{"rm -rf d; ln -s ro d", "delete d/, create d"},
		{"mkdir -p n/m/o", "create n/m/o"},
		{"mv d e; rm a; echo new > e/sub/y; chmod 600 b; mkdir f", "unknown"},
	} {
		t.Run(c.command, func(t *testing.T) {
			r := newRig(t, sampleTree)
			before := r.state()
			r.run(c.command, c.effects)
			after := r.state()
			for id, want := range []treetest.State{before, after, before} {
				if kept := r.undo(id + 1); kept != "" {
					t.Errorf("undo %d kept %s", id+1, kept)
				}
				r.expect(want, fmt.Sprint("after undo ", id+1))
			}
		})
	}
}

func TestLaterWorkIsKept(t *testing.T) {
	for _, c := range []struct{ name, command, effects, later, kept, check, want string }{
		{"edit", "echo 1 > a; rm d/x", "write a, delete d/x", "echo 2 > a", "a", "cat a d/x", "2 x"},
		{"edit that keeps size and time", "echo 1 > a", "write a", "cp -p a t; echo 2 > a; touch -r t a", "a", "cat a", "2"},
		{"new file at a deleted name", "rm a", "delete a", "echo 2 > a", "a", "cat a", "2"},
		{"file in a created folder", "mkdir -p n/m; touch n/old", "create n/m, write n/old", "touch n/m/new", "n n/m", "find n", "n n/m n/m/new"},
		{"edit of a moved file", "mv -f a b", "rename a>b", "echo 2 > b", "a b", "cat b", "2"},
		{"new file at a moved file's name", "mv a c", "rename a>c", "echo 2 > a", "a c", "cat a c", "2 alpha"},
		{"file in a moved folder", "mv d e", "rename d>e", "echo 2 > e/new", "", "cat d/new d/x", "2 x"},
		{"mode", "chmod 700 a d", "mode a, mode d", "chmod 711 d", "d", "ls -ld d | cut -c1-10", "drwx--x--x"},
		{"edit of a file that survived", "rm a", "delete a, delete d/x", "echo 2 >> d/x", "", "cat a d/x", "alpha x 2"},
		{"folder swapped for a link", "rm d/x", "delete d/x", "mv d e; mkdir ../out; ln -s ../out d", "d/x", "ls ../out", ""},
		{"file swapped for a link", "echo 1 > a", "write a", "echo 1 > ../out; touch -r a ../out; ln -sf ../out a", "a", "cat ../out", "1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, sampleTree)
			r.run(c.command, c.effects)
			r.sh(c.later)
			if kept := r.undo(1); kept != c.kept {
				t.Errorf("kept %q, want %q", kept, c.kept)
			}
			r.expectOutput(c.check, c.want)
		})
	}
}

func TestWorkAfterTheQuestionIsKept(t *testing.T) {
	r := newRig(t, sampleTree)
	r.run("echo 1 > a; touch new; rm d/x d/sub/y", "write a, write new, delete d/x, delete d/sub/y")
	restoration := r.prepare(1)
	r.sh("echo 2 | tee a new; mv d/sub moved; mkdir ../out; ln -s ../../out d/sub")
	if err := restoration.Apply(t.Context()); err == nil || !strings.Contains(err.Error(), "/a: it changed") {
		t.Errorf("Apply: %v", err)
	}
	r.expectOutput("cat a new d/x; ls ../out", "2 2 x")
}

func TestKeptFileNamesItsEarlierContents(t *testing.T) {
	r := newRig(t, sampleTree)
	r.run("echo 1 > a", "write a")
	r.sh("echo 2 > a")
	r.expectOutput("cat "+r.prepare(1).Kept[0].Earlier, "alpha")
}

func TestLaterCommitsKeepTheirObjects(t *testing.T) {
	const commit = "git add .; git -c user.name=n -c user.email=n@example.com commit -qm m"
	r := newRig(t, "git init -q; echo 1 > a")
	r.run(commit, "unknown")
	r.sh("echo 2 > b; " + commit)
	if kept := r.undo(1); !strings.HasPrefix(kept, ".git") {
		t.Errorf("kept %q", kept)
	}
	r.expectOutput("git fsck && git rev-list --count HEAD", "2")
}

func TestHardLinkOutOfSightIsRestoredToo(t *testing.T) {
	r := newRig(t, "echo old > a; mkdir ../far; ln a ../far/a")
	r.run("echo newer > a", "write a")
	r.undo(1)
	r.expectOutput("cat a ../far/a; test a -ef ../far/a", "old old")
	r.undo(2)
	r.expectOutput("cat a ../far/a", "newer newer")
}

func TestTwoTerminals(t *testing.T) {
	r := newRig(t, sampleTree)
	script := r.save("unknown")
	r.run("echo other > a", "write a")
	if heads := r.list(); len(heads) != 1 || heads[0].ID != 2 {
		t.Fatalf("a running command is listed: %+v", heads)
	}
	r.sh("rm d/x")
	r.must(script.Finish())
	if kept := r.undo(1); kept != "a" {
		t.Errorf("kept %q", kept)
	}
	r.expectOutput("cat a d/x", "other x")

	first, second := r.prepare(2), r.prepare(2)
	r.must(first.Apply(t.Context()))
	if second.Apply(t.Context()) == nil {
		t.Error("one undo was applied twice")
	}
}
