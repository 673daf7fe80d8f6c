package chip

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// A job is one call, as testdata/run.py reads it.
type job struct {
	Expression string     `json:"expression"`
	Type       string     `json:"type"`
	Operands   [][]uint32 `json:"operands"`
}

// A worker is a running testdata/run.py. Importing ttnn costs as much as a job, so workers are kept.
type worker struct {
	jobs    *json.Encoder
	replies *json.Decoder
	// end waits for the process, and returns what it printed.
	end func() string
}

func (s *simulator) takeWorker(t *testing.T) *worker {
	t.Helper()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		w := s.idle[last]
		s.idle = s.idle[:last]
		return w
	}
	script, err := filepath.Abs("testdata/run.py")
	must(t, err)
	var log strings.Builder
	cmd := s.python("-B", script)
	cmd.Dir, cmd.Stderr = s.scratch, &log
	cmd.Env = append(cmd.Env,
		"PYTHONPATH="+filepath.Dir(s.tree.Root), "TT_METAL_RUNTIME_ROOT="+s.tree.Root, "TT_METAL_CACHE="+filepath.Join(s.scratch, "cache"),
		"TT_METAL_SLOW_DISPATCH_MODE=1", "TT_METAL_INSPECTOR=0", "TT_METAL_INSPECTOR_RPC=0", "TT_LOGGER_LEVEL=error")
	jobs, err := cmd.StdinPipe()
	must(t, err)
	replies, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	w := &worker{jobs: json.NewEncoder(jobs), replies: json.NewDecoder(replies)}
	w.end = func() string { return fmt.Sprintf("%v\n%s", errors.Join(jobs.Close(), cmd.Wait()), &log) }
	s.owner.Cleanup(func() { w.end() })
	return w
}

// run returns the words of the job's value. The error is a [stop] if the simulator refused the job.
func (s *simulator) run(t *testing.T, j job) ([]uint32, error) {
	t.Helper()
	var reply struct {
		Words []uint32
		Log   string
	}
	w := s.takeWorker(t)
	if w.jobs.Encode(j) != nil || w.replies.Decode(&reply) != nil {
		t.Fatalf("run.py ended: %s", w.end())
	}
	s.mutex.Lock()
	s.idle = append(s.idle, w)
	s.mutex.Unlock()

	if reply.Words != nil {
		return reply.Words, nil
	}
	if line := stopLine.FindStringSubmatch(reply.Log); line != nil {
		return nil, stop(line[1])
	}
	return nil, fmt.Errorf("%s failed:\n%s", j.Expression, reply.Log)
}

// skipIfItStops runs a job in the untouched tree, and skips the test if the simulator refuses it.
func (s *simulator) skipIfItStops(t *testing.T, j job) []uint32 {
	t.Helper()
	results, err := s.run(t, j)
	if errors.As(err, new(stop)) {
		t.Skipf("skipped: without our kernels, %v", err)
	}
	must(t, err)
	return results
}
