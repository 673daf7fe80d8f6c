package command

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/tools/sfpugen/loader"
)

const trimmed = "GOFLAGS=-trimpath -modcacherw -buildvcs=false"

// copyCheckout stands in for a fresh clone. With -trimpath, the build cache serves every copy alike.
func copyCheckout(tb testing.TB) string {
	tb.Helper()
	if testing.Short() {
		tb.Skip("builds a second copy of the project")
	}
	dir := tb.TempDir()
	files, err := filesIn(checkout)
	must(tb, err)
	for name, text := range files {
		must(tb, write(filepath.Join(dir, name), text))
	}
	return dir
}

func sameFolders(t *testing.T, a, b string) {
	t.Helper()
	first, err := filesIn(a)
	must(t, err)
	second, err := filesIn(b)
	must(t, err)
	if diff := differences(first, second); diff != "" || len(first) == 0 {
		t.Errorf("%s and %s differ, or are empty:\n%s", a, b, diff)
	}
}

func TestGoGenerateRestoresDeletedHeaders(t *testing.T) {
	t.Parallel()
	clone := copyCheckout(t)
	before, err := filesIn(filepath.Join(clone, "generated"))
	must(t, err)
	maps.DeleteFunc(before, func(name, _ string) bool { return !strings.HasSuffix(name, ".h") })
	if len(before) != 8 {
		t.Fatalf("generated has %d headers, want 8", len(before))
	}
	for name := range before {
		must(t, os.Remove(filepath.Join(clone, "generated", name)))
	}
	run(t, clone, "go generate ./...", trimmed)
	sameFolders(t, filepath.Join(checkout, "generated"), filepath.Join(clone, "generated"))
}

// The directive is quoted apart, or go generate would obey it here.
const authorsKernel = `package kernels

import (
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
)

` + "//go:generate go tool sfpugen gen ." + `

var Gauss = dsl.Define(dsl.Kernel{Name: "gauss", Body: func(distance dsl.Float) dsl.Float {
	squared := dsl.Mul(distance, distance) // never negative
	return kernels.Exp2FP32(dsl.Neg(squared))
}})
`

// A module that fetches sfpugen from a git URL and vendors it gets the same bytes as one beside a clone.
func TestSecondModuleThroughGit(t *testing.T) {
	t.Parallel()
	needGit(t)
	remote := copyCheckout(t)
	run(t, remote, "git init -q && git add . && git commit -qm release && git tag v0.0.1")

	beside, fetching := t.TempDir(), t.TempDir()
	for _, dir := range []string{beside, fetching} {
		must(t, write(filepath.Join(dir, "internal/kernels/gauss.go"), authorsKernel))
	}
	must(t, writeModule(beside))
	run(t, beside, "sfpugen gen ./internal/kernels")

	// A module cache of its own keeps the made-up release out of the real one, which serves as its first proxy.
	proxies := strings.Fields(run(t, beside, "go env GOMODCACHE GOPROXY | sed 's/ /%20/g'"))
	env := []string{
		trimmed, "GOMODCACHE=" + t.TempDir(), "GOPROXY=file://" + proxies[0] + "/cache/download," + proxies[1], "GOPRIVATE=github.com/sfpugen",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + remote + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + modulePath,
	}
	run(t, fetching, "go mod init example.com/author && go get -tool "+loader.Command+"@v0.0.1", env...)
	run(t, fetching, "go run "+loader.Command+" gen ./...", env...) // go tool would build the command itself without -trimpath
	sameFolders(t, filepath.Join(beside, "generated"), filepath.Join(fetching, "generated"))

	run(t, fetching, "go mod vendor && rm -r generated", env...)
	env = append(env, "GOPROXY=off", "GOMODCACHE="+t.TempDir())
	run(t, fetching, "go generate ./... && go tool sfpugen check ./...", env...)
	sameFolders(t, filepath.Join(beside, "generated"), filepath.Join(fetching, "generated"))
	if trace := run(t, fetching, "go tool sfpugen explain gauss ./... -x 2", env...); !strings.Contains(trace, "gauss.go:11 never negative") {
		t.Errorf("the trace has lost the author's comment:\n%s", trace)
	}

	run(t, fetching, `sed -i.bak 's/dsl.Neg(squared)/dsl.AddExponent(squared, 999)/' internal/kernels/gauss.go`)
	output, err := shell(fetching, "go tool sfpugen check ./...", append(env, "GITHUB_ACTIONS=true", "GITHUB_WORKSPACE="+fetching)...)
	if err == nil || !strings.Contains(output, "::error file=internal/kernels/gauss.go,line=12,") {
		t.Errorf("with -trimpath, a mistake is not annotated at its file: %v\n%s", err, output)
	}
}
