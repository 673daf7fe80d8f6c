package interp_test

import (
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/ir/interp"
)

func replay(first, count, executes, records uint32) uint32 {
	return 0x04<<24 | first<<14 | count<<4 | executes<<1 | records
}

func TestReplayKeepsItsRecordingBetweenStreams(t *testing.T) {
	var buffer interp.Replay
	for _, c := range []struct{ words, want []uint32 }{
		{[]uint32{1, replay(31, 2, 0, 1), 2, 3, 4}, []uint32{1, 4}},
		{[]uint32{replay(1, 1, 1, 1), 5, replay(31, 3, 0, 0)}, []uint32{5, 2, 3, 5}},
	} {
		if got, err := buffer.Expand(c.words); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("got %v (%v), want %v", got, err, c.want)
		}
	}
}

func TestReplayRefusals(t *testing.T) {
	for want, words := range map[string][]uint32{
		"slot 3, which nothing recorded": {replay(3, 1, 0, 0)},
		"only 1 follow":                  {replay(0, 2, 0, 1), 1},
		"not modelled":                   {replay(0, 0, 0, 0)},
	} {
		_, err := new(interp.Replay).Expand(words)
		wantError(t, err, want)
	}
}
