package loader

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	crashCause = regexp.MustCompile(`(?m)^(?:panic|fatal error): (.*)$`)
	crashFrame = regexp.MustCompile(`(?m)^\t(.+\.go):(\d+)`)
)

// crash turns the runtime's report of a crash into an error at the innermost
// line of the user's code. It returns nil if the log holds no such report.
func (l *Linked) crash(log string) error {
	cause := crashCause.FindStringSubmatch(log)
	frames := crashFrame.FindAllStringSubmatch(log, -1)
	if cause == nil || frames == nil {
		return nil
	}
	for _, frame := range frames {
		file := l.Locate(frame[1])
		for _, files := range l.Files {
			if slices.Contains(files, file) {
				return errorAt(file, frame[2], "the package's Go code panicked: "+cause[1])
			}
		}
	}
	outside := slices.IndexFunc(frames, func(frame []string) bool { return !strings.Contains(frame[1], "runtime/") })
	frame := frames[max(outside, 0)]
	return fmt.Errorf("crashed at %s:%s: %s", frame[1], frame[2], cause[1])
}
