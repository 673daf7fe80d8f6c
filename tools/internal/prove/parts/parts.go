// Package parts runs a long computation as many short ones, and keeps each result in a folder under a
// key. So an interrupted run resumes, equal parts run once, and machines share the work by sharing files.
package parts

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/progress"
)

// revision is part of every key. Raise it when a change to the interpreter, to the
// scoring, to a reference or to the proofs could change what a part finds.
const revision = 1

// A List collects parts, and then runs those whose results it lacks. The zero List keeps nothing on disk.
type List struct {
	Dir   string // where results are kept
	Fresh bool   // results already in Dir are ignored

	// Ran and Reused count the parts that were computed, and those that were found in Dir.
	Ran, Reused int

	byKey   map[string]*part
	waiting []*part
}

type part struct {
	key    string
	size   uint64
	run    func(context.Context, *atomic.Uint64) (any, error)
	result []byte // as JSON; nil until it is known
}

// A Part gives a result of type T, once the list has run.
type Part[T any] struct{ part *part }

// Key digests everything that a part's result depends on.
func Key(ingredients ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, ingredients...)))
}

// Add lists a part that tries about size inputs, and counts them in done. run should use one core.
func Add[T any](l *List, key string, size uint64, run func(ctx context.Context, done *atomic.Uint64) (T, error)) Part[T] {
	key = Key(revision, key)
	if l.byKey[key] == nil {
		if l.byKey == nil {
			l.byKey = map[string]*part{}
		}
		p := &part{key: key, size: size, run: func(ctx context.Context, done *atomic.Uint64) (any, error) { return run(ctx, done) }}
		l.byKey[key], l.waiting = p, append(l.waiting, p)
		if p.result = l.load(key); json.Unmarshal(p.result, new(T)) != nil {
			p.result = nil
		}
	}
	return Part[T]{l.byKey[key]}
}

// Result returns false if the part has not run, being another shard's.
func (p Part[T]) Result() (result T, known bool) {
	known = json.Unmarshal(p.part.result, &result) == nil
	return result, known
}

// Results returns false unless all of the parts have run.
func Results[T any](parts []Part[T]) (results []T, known bool) {
	for _, p := range parts {
		result, known := p.Result()
		if !known {
			return nil, false
		}
		results = append(results, result)
	}
	return results, true
}

// Run computes a shard's share of the parts that were added since the last Run. It shows its progress on log.
func (l *List) Run(ctx context.Context, shard sweep.Shard, log io.Writer) error {
	var mine []*part
	var total uint64
	for i, p := range l.waiting {
		if p.result != nil {
			l.Reused++
		} else if shard.Count == 0 || i%shard.Count == shard.Index-1 {
			mine, total = append(mine, p), total+p.size
		}
	}
	l.waiting, l.Ran = nil, l.Ran+len(mine)
	meter := progress.Start(log, total)
	defer meter.Stop()
	running, ctx := errgroup.WithContext(ctx)
	running.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range mine {
		running.Go(func() error { return l.compute(ctx, p, &meter.Done) })
	}
	return running.Wait()
}

func (l *List) compute(ctx context.Context, p *part, done *atomic.Uint64) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	result, err := p.run(ctx, done)
	if ctx.Err() != nil {
		return ctx.Err() // the result may cover only some of the part
	} else if err != nil {
		return err
	}
	if p.result, err = json.Marshal(result); err != nil || l.Dir == "" {
		return err
	}
	text, err := json.Marshal(record{Key(p.key, string(p.result)), p.result})
	if err != nil {
		return err
	}
	return folder.WriteFile(l.path(p.key), text)
}

// A record is a result on disk. Its seal shows a file that was damaged, edited or renamed.
type record struct {
	Seal   string          `json:"seal"`
	Result json.RawMessage `json:"result"`
}

func (l *List) path(key string) string { return filepath.Join(l.Dir, key+".json") }

func (l *List) load(key string) []byte {
	if l.Dir == "" || l.Fresh {
		return nil
	}
	var r record
	if text, err := os.ReadFile(l.path(key)); err != nil || json.Unmarshal(text, &r) != nil || r.Seal != Key(key, string(r.Result)) {
		return nil
	}
	return r.Result
}
