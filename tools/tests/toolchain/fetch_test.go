//go:build linux

package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// release lays out a local stand-in for Tenstorrent's releases, and a tree that names it, for any kind of host.
const release = `set -e
mkdir -p sfpi/include releases/download/7.1.0 tree/tt_metal
echo compiler >sfpi/include/sfpi.h
tar -cJf archive sfpi
printf "sfpi_repo='file://%s'\nsfpi_version='7.1.0'\nsfpi_hashtype='sha256'\n" "$PWD" >tree/tt_metal/sfpi-version
for host in $(uname -m)_debian $(uname -m)_fedora; do
	echo "sfpi_${host}_txz_hash='$(sha256sum <archive | cut -d' ' -f1)'" >>tree/tt_metal/sfpi-version
	cp archive releases/download/7.1.0/sfpi_7.1.0_$host.txz
done
`

func TestFetchSFPIChecksTheHash(t *testing.T) {
	for _, tool := range []string{"curl", "xz"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip("skipped:", err)
		}
	}
	for want, damage := range map[string]string{
		"":                        "",
		"does not match the hash": `for file in releases/download/*/*; do echo >>$file; done`,
		"has no SHA-256 hash":     `sed -i /txz_hash/d tree/tt_metal/sfpi-version`,
		"curl":                    `rm -r releases`,
	} {
		setup := exec.Command("bash", "-c", release+damage)
		setup.Dir = t.TempDir()
		if out, err := setup.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		tree := filepath.Join(setup.Dir, "tree")
		out, err := exec.Command("../../../.ci/fetch-sfpi", tree).CombinedOutput()
		left, _ := os.ReadDir(filepath.Join(tree, "runtime"))
		if want == "" && (err != nil || len(left) != 1 || read(t, filepath.Join(tree, "runtime/sfpi/include/sfpi.h")) != "compiler\n") {
			t.Errorf("a sound archive gives %v and leaves %v: %s", err, left, out)
		}
		if want != "" && (err == nil || len(left) > 0 || !strings.Contains(string(out), want)) {
			t.Errorf("got %v and %q, and %v was left; want %q and nothing left", err, out, left, want)
		}
	}
}
