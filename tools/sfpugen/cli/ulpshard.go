package cli

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
)

const maxShards = 1 << 16

func (m *measurement) parseShard(text string) (err error) {
	m.inputs.Shard, err = parseShard(text)
	return err
}

func parseShard(text string) (sweep.Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if errors.Join(indexErr, countErr) != nil || i < 1 || i > n || n > maxShards {
		return sweep.Shard{}, fmt.Errorf("give I/N, with I from 1 to N and N at most %d", maxShards)
	}
	return sweep.Shard{Index: i, Count: n}, nil
}

func (m *measurement) mergeShards(s *session, paths []string) (err error) {
	m.flags.Visit(func(f *flag.Flag) {
		if !slices.Contains([]string{"merge", "json", "plot", "worst"}, f.Name) {
			err = usagef("-merge takes the kernel and inputs from the shards: leave out -%s", f.Name)
		}
	})
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return usagef("name the shards' files: sfpugen ulp -merge shard*.json")
	}
	reports, gaps, err := measure.Merge(paths)
	if err != nil {
		return usageError{err}
	}
	err = m.present(s, reports)
	for _, gap := range gaps {
		fmt.Fprintln(s.stderr, "sfpugen:", gap)
	}
	if err == nil && len(gaps) > 0 {
		return errFailed
	}
	return err
}
