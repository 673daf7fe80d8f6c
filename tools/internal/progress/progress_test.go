package progress_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sfpugen/sfpugen/tools/internal/progress"
)

func TestMeterEstimatesTheTimeLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		meter := progress.Start(&log, 400e6)
		meter.Done.Add(50e6)
		time.Sleep(12500 * time.Millisecond)
		meter.Stop()
		want := "12.5% of 400,000,000 cases, 5.0 million a second, about 1m10s left\n50,000,000 cases in 12.5 s, 4.0 million a second\n"
		if log.String() != want {
			t.Errorf("got %q", log.String())
		}
	})
}
