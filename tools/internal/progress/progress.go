// Package progress shows how far a long run is.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// A Meter shows how far a long run is, and how long the rest should take.
type Meter struct {
	// Done is for [sweep.Options.Progress].
	Done atomic.Uint64

	out     io.Writer
	began   time.Time
	stop    chan struct{}
	ticking sync.WaitGroup
}

// A terminal's line is rewritten often. A log gets a new line seldom.
const (
	terminalInterval = time.Second / 2
	logInterval      = 10 * time.Second
	clearLine        = "\r\x1b[K"
)

// Start begins to report on a run of about total inputs.
func Start(out io.Writer, total uint64) *Meter {
	m := &Meter{out: out, began: time.Now(), stop: make(chan struct{})}
	interval, format, erase := logInterval, "%s\n", ""
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		interval, format, erase = terminalInterval, clearLine+"%s", clearLine
	}
	m.ticking.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				_, _ = fmt.Fprintf(out, format, status(m.Done.Load(), total, time.Since(m.began)))
			case <-m.stop:
				_, _ = io.WriteString(out, erase)
				return
			}
		}
	})
	return m
}

// status describes a run that has done some of total inputs.
func status(done, total uint64, elapsed time.Duration) string {
	if done == 0 {
		return "starting"
	}
	total = max(total, done)
	const longest = 1e9 // seconds, which keeps a Duration from overflowing
	left := time.Duration(min(elapsed.Seconds()*float64(total-done)/float64(done), longest)+0.5) * time.Second
	return fmt.Sprintf("%.1f%% of %s cases, %s, about %v left", 100*float64(done)/float64(total), table.Count(total), rate(done, elapsed), left)
}

func rate(done uint64, elapsed time.Duration) string {
	return fmt.Sprintf("%.1f million a second", float64(done)/elapsed.Seconds()/1e6)
}

// Stop ends the reports, and gives the speed of a run that was long enough to have one.
func (m *Meter) Stop() {
	close(m.stop)
	m.ticking.Wait()
	if elapsed, done := time.Since(m.began), m.Done.Load(); elapsed > time.Second {
		_, _ = fmt.Fprintf(m.out, "%s cases in %.1f s, %s\n", table.Count(done), elapsed.Seconds(), rate(done, elapsed))
	}
}
