//go:build unix

package metal

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
)

// recentDriver answers as an SFPI 7 driver does, apart from one option that it lacks.
const recentDriver = `#!/bin/sh
case "$*" in
*-ftt-no-dyninit*) exit 1 ;;
--version) echo "riscv-tt-elf-g++ (tenstorrent/sfpi:7.89.0[1050]) 15.1.0" ;;
*probe.cc*) echo "note: noise"; echo "probe.cc:1:1: error: called with $*"; exit 1 ;;
esac
`

// layOut makes a folder with the given files, each holding the stand-in driver.
func layOut(t *testing.T, files ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a [tree]")
	for _, file := range files {
		path := filepath.Join(dir, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(recentDriver), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

var header = KernelFolder(arch.Blackhole.Name) + "/x.h"

func sfpiIn(dir string) []string {
	return []string{dir + "/include/sfpi.h", dir + "/compiler/bin/riscv-tt-elf-g++"}
}

func withoutUsualPlaces(t *testing.T) {
	t.Helper()
	if !inspect(systemSFPI).empty() {
		t.Skip("skipped: this machine has " + systemSFPI)
	}
	for _, name := range placeVariables {
		t.Setenv(name, "")
	}
}

func TestFind(t *testing.T) {
	withoutUsualPlaces(t)
	const packages = "lib/python3.10/site-packages/"
	venv := layOut(t, append(sfpiIn(packages+"ttnn/runtime/sfpi"), packages+"ttnn-0.80.0.dist-info/RECORD", packages+"ttnn/"+header)...)
	tree := layOut(t, append(sfpiIn("runtime/sfpi"), header)...)
	wheel := layOut(t, "ttnn/"+header, "ttnn-0.81.1.dist-info/RECORD")
	sfpi := layOut(t, sfpiIn(".")...)
	for name, c := range map[string]struct {
		home string
		dirs []string
		want []string
	}{
		"environment":          {"", []string{venv}, []string{"ttnn 0.80.0"}},
		"TT_METAL_HOME":        {tree, nil, []string{"a [tree]"}},
		"a column each":        {"", []string{venv, wheel}, []string{"ttnn 0.80.0", "ttnn 0.81.1"}},
		"two halves, one pair": {"", []string{sfpi, wheel}, []string{"ttnn 0.81.1"}},
		"half from the usual":  {wheel, []string{sfpi}, []string{"ttnn 0.81.1"}},
	} {
		t.Setenv("TT_METAL_HOME", c.home)
		toolchains, err := Find(c.dirs...)
		var got []string
		for _, found := range toolchains {
			got = append(got, strings.TrimPrefix(found.String(), "SFPI 7.89.0 + "))
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
	t.Setenv("TT_METAL_HOME", "")
	for want, dirs := range map[string][]string{
		"no toolchain in TT_METAL_HOME": nil,
		"no such file":                  {filepath.Join(tree, "missing")},
		"is not a tt-metal tree":        {t.TempDir()},
		"no SFPI compiler":              {wheel},
		"no tt-metal tree":              {sfpi},
	} {
		if _, err := Find(dirs...); !errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q and how to get a toolchain", err, want)
		}
	}
}

func TestRecentDriverGetsRecentFlags(t *testing.T) {
	toolchains, err := Find(layOut(t, append(sfpiIn("runtime/sfpi"), "tt_metal/tt-llk/tt_llk_blackhole/llk_lib/x", "tt_metal/hw/inc/api/compute/situ_glu.h", header)...))
	if err != nil {
		t.Fatal(err)
	}
	_, err = toolchains[0].Build(t.Context(), Unit{Chip: arch.Blackhole})
	var refusal *CompileError
	if !errors.As(err, &refusal) || strings.Contains(err.Error(), "noise") {
		t.Fatalf("got %v, want only the driver's error", err)
	}
	for _, want := range []string{"-mcpu=tt-bh-tensix", "-ftt-nttp", "-fsigned-zeros", "-DARCH_BLACKHOLE", "tt_llk_blackhole/llk_lib"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("the driver did not get %s: %v", want, err)
		}
	}
}

func TestOlderTreeIsRefused(t *testing.T) {
	toolchains, err := Find(layOut(t, append(sfpiIn("runtime/sfpi"), header)...))
	if err != nil {
		t.Fatal(err)
	}
	if _, err = toolchains[0].Build(t.Context(), Unit{Chip: arch.Blackhole}); err == nil || !strings.Contains(err.Error(), "use ttnn 0.77.0 or later") {
		t.Errorf("got %v, want the oldest release that works", err)
	}
}

func TestOlderCompilerIsRefused(t *testing.T) {
	for want, driver := range map[string]string{
		"is SFPI 6.12.0": `echo "riscv32-tt-elf-g++ (sfpi:6.12.0) 12.4.0"`,
		"does not say":   `echo "riscv32-tt-elf-g++ (GCC) 10.2.0"`,
		"does not start": "exit 1",
	} {
		dir := layOut(t, append(sfpiIn("runtime/sfpi"), header)...)
		if err := os.WriteFile(filepath.Join(dir, sfpiIn("runtime/sfpi")[1]), []byte("#!/bin/sh\n"+driver), 0o700); err != nil {
			t.Fatal(err)
		}
		if _, err := Find(dir); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "SFPI 7 or later is needed") {
			t.Errorf("got %v, want %q and the release that is needed", err, want)
		}
	}
}
