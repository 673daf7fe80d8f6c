package compare_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/tools/internal/compare"
)

func TestCopiesACommitAndFindsItsPackages(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	root, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	t.Chdir(root)
	const script = `git init -q && mkdir old && echo before > old/k.go &&
		printf 'module m\nreplace lib => ../lib\n' > go.mod && git add . &&
		git -c user.name=n -c user.email=n@example.com commit -qm first && mkdir new && echo after > old/k.go`
	if output, err := exec.CommandContext(t.Context(), "sh", "-c", script).CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	if _, err := compare.FindRevision(t.Context(), "--all"); err == nil || !strings.Contains(err.Error(), "cannot find the revision") {
		t.Errorf("a name that is no commit: %v", err)
	}
	rev, err := compare.FindRevision(t.Context(), "HEAD")
	if err == nil {
		err = rev.Export(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	copied, err := rev.Module(root)
	source, _ := os.ReadFile(filepath.Join(copied, "old", "k.go"))
	goMod, _ := os.ReadFile(filepath.Join(copied, "go.mod"))
	if err != nil || string(source) != "before\n" || !strings.Contains(string(goMod), filepath.Join(root, "..", "lib")) {
		t.Errorf("%v: the copy has %q and %q", err, source, goMod)
	}
	got := rev.Patterns([]string{"./old/k.go", "./new", "./...", "example.com/k"})
	if want := []string{filepath.Join(copied, "old"), copied + "/...", "example.com/k"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	rev.Remove()
	if _, err := os.Stat(copied); err == nil {
		t.Error("the copy is still there")
	}
}
