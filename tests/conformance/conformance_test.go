// Package conformance checks the interpreter against single-instruction results of Tenstorrent's
// simulator, ttsim. The cases are not part of the project: SFPU_VECTORS names their folder,
// which holds gzipped tables under wh/ and bh/.
package conformance

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp"
)

// TestConformance runs every case on every engine, and wants a case for every mode in the table.
func TestConformance(t *testing.T) {
	folder := os.Getenv("SFPU_VECTORS")
	if folder == "" && os.Getenv("SFPUGEN_REQUIRE_TOOLS") == "1" {
		t.Fatal("SFPU_VECTORS is not set, and SFPUGEN_REQUIRE_TOOLS=1 forbids skipping")
	}
	if folder == "" {
		t.Skip("SFPU_VECTORS does not name a folder of conformance vectors")
	}
	for _, chip := range arch.Chips {
		t.Run(chip.Name, func(t *testing.T) {
			t.Parallel()
			covered := map[arch.Instr]bool{}
			for _, name := range []string{"mad", "lanewise", "vector"} {
				runFile(t, chip, filepath.Join(folder, chip.Short, name+".tsv.gz"), covered)
			}
			for op := arch.SFPLOAD; op != 0; op++ {
				for mod := range uint8(16) {
					if chip.Has(op, mod) && !covered[arch.Instr{Op: op, Mod: mod}] {
						t.Errorf("no case covers %s in mode %d", op, mod)
					}
				}
			}
		})
	}
}

func runFile(t *testing.T, chip *arch.Chip, path string, covered map[arch.Instr]bool) {
	const maxFailures = 20
	rows, err := readTable(path)
	if err != nil || len(rows) < 2 {
		t.Fatalf("%s holds no cases: %v", path, err)
	}
	failures := 0
	for i, row := range rows[1:] {
		c, err := parseCase(chip, row)
		if err == nil {
			covered[arch.Instr{Op: c.instr.Op, Mod: c.instr.Mod}] = true
			err = c.run(chip)
		}
		if err != nil {
			t.Errorf("%s:%d: %v\n%q", path, i+2, err, row)
			if failures++; failures == maxFailures {
				t.FailNow()
			}
		}
	}
	t.Logf("%s: %d cases on each of %v", filepath.Base(path), len(rows)-1, interp.Engines())
}

func readTable(path string) ([][]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	table := csv.NewReader(text)
	table.Comma, table.FieldsPerRecord = '\t', 4
	return table.ReadAll()
}

type testCase struct {
	word          uint32
	instr         arch.Instr
	before, after state
}

func parseCase(chip *arch.Chip, row []string) (c testCase, err error) {
	word, err := strconv.ParseUint(row[0], 16, 32)
	if err != nil {
		return c, err
	}
	c.word = uint32(word)
	if c.instr, err = chip.Decode(c.word); err != nil {
		return c, err
	}
	if c.before, err = parseState(row[2]); err != nil {
		return c, err
	}
	c.after, err = parseState(row[3])
	return c, err
}

func (c testCase) run(chip *arch.Chip) error {
	for _, engine := range interp.Engines() {
		m := interp.New(chip, c.before.format(), arch.Lanes)
		m.Use(engine)
		if err := c.runOn(m); err != nil {
			return fmt.Errorf("%s: %w", engine, err)
		}
	}
	return nil
}

func (c testCase) runOn(m *interp.Machine) error {
	address := int(c.instr.Imm)
	if err := c.before.apply(m, address); err != nil {
		return err
	}
	want := c.before.snapshot(m, address)
	maps.Copy(want, c.after)
	if err := m.ExecWord(c.word); err != nil {
		return err
	}
	got := c.before.snapshot(m, address)
	for key := range want {
		if !slices.Equal(got[key], want[key]) {
			return fmt.Errorf("%s is %08x, want %08x", key, got[key], want[key])
		}
	}
	return nil
}
