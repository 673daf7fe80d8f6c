package command

import (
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

// The kernels' directive runs as it stands, but into an empty folder.
func TestGoGenerateRestoresDeletedHeaders(t *testing.T) {
	t.Parallel()
	kernels, empty := filepath.Join(checkout, "dsl/kernels"), t.TempDir()
	command, intoGenerated := strings.CutSuffix(run(t, kernels, "go generate -n -run 'sfpugen gen' ."), " -o ../../generated\n")
	if !intoGenerated {
		t.Fatalf("the directive does not write to generated: %s", command)
	}
	run(t, kernels, command+` -o "$EMPTY"`, "EMPTY="+empty)
	sameFolders(t, filepath.Join(checkout, "generated"), empty)
}

// The directive is quoted apart, or go generate would obey it here.
const authorsKernel = `package kernels

import (
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
)

` + "//go:generate sfpugen gen ." + `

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
	// go tool, which the tutorial covers, ignores -trimpath, and would compile every library again in each new folder.
	run(t, fetching, "sfpugen gen ./...", env...)
	sameFolders(t, filepath.Join(beside, "generated"), filepath.Join(fetching, "generated"))

	run(t, fetching, "go mod vendor && rm -r generated", env...)
	env = append(env, "GOPROXY=off", "GOMODCACHE="+t.TempDir())
	run(t, fetching, "go generate ./... && sfpugen check ./...", env...)
	sameFolders(t, filepath.Join(beside, "generated"), filepath.Join(fetching, "generated"))
	if trace := run(t, fetching, "sfpugen explain gauss ./... -x 2", env...); !strings.Contains(trace, "gauss.go:11 never negative") {
		t.Errorf("the trace has lost the author's comment:\n%s", trace)
	}

	run(t, fetching, `sed -i.bak 's/dsl.Neg(squared)/dsl.AddExponent(squared, 999)/' internal/kernels/gauss.go`)
	output, err := shell(fetching, "sfpugen check ./...", append(env, "GITHUB_ACTIONS=true", "GITHUB_WORKSPACE="+fetching)...)
	if err == nil || !strings.Contains(output, "::error file=internal/kernels/gauss.go,line=12,") {
		t.Errorf("with -trimpath, a mistake is not annotated at its file: %v\n%s", err, output)
	}
}
