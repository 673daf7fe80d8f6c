package measure

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// A Part is the state of one shard's sweep.
type Part struct {
	Shard sweep.Shard `json:"shard"`
	// Sweep is the same for all shards of one kernel on one set of inputs.
	Sweep   string         `json:"sweep"`
	Result  *sweep.Result  `json:"result"`
	Profile *sweep.Profile `json:"profile,omitempty"`
}

// A document is the JSON of several reports.
type document struct {
	Version int       `json:"version"`
	Reports []*Report `json:"reports"`
}

// JSON returns one report as it stands, and several as a list named "reports".
func JSON(reports []*Report) ([]byte, error) {
	var value any = document{Version, reports}
	if len(reports) == 1 {
		value = reports[0]
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if reports[0].Part == nil { // a shard is for Merge to read, and long
		encoder.SetIndent("", "  ")
	}
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// maxShardBytes is several times the size of a shard with eight profiles.
const maxShardBytes = 64 << 20

func readShard(path string) ([]*Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxShardBytes))
	if err != nil {
		return nil, err
	}
	var several document
	if err := json.Unmarshal(data, &several); err != nil {
		return nil, fmt.Errorf("%s is not the output of sfpugen ulp -shard I/N -json: %w", path, err)
	}
	if several.Version != Version {
		return nil, fmt.Errorf("%s has format version %d, and this sfpugen reads version %d", path, several.Version, Version)
	}
	if len(several.Reports) == 0 {
		several.Reports = []*Report{new(Report)}
		if err := json.Unmarshal(data, several.Reports[0]); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	for _, r := range several.Reports {
		if err := r.checkPart(); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return several.Reports, nil
}

func (r *Report) checkPart() error {
	if r == nil || r.Part == nil || r.Part.Result == nil {
		return errors.New("this is not a shard: write it with sfpugen ulp -shard I/N -json")
	}
	if r.Part.Profile != nil {
		if err := r.Part.Profile.Check(); err != nil {
			return err
		}
	}
	if r.Against != nil {
		return r.Against.checkPart()
	}
	return nil
}

// A merger gathers the shards of one kernel, chip and format.
type merger struct {
	first   *Report
	files   map[int]string // by shard index
	result  sweep.Result
	profile *sweep.Profile
	against *merger
}

func newMerger(first *Report) *merger {
	result := first.Part.Result
	m := &merger{
		first: first, files: map[int]string{}, profile: first.Part.Profile,
		result: sweep.Result{Inputs: result.Inputs, Planned: result.Planned, Exhaustive: result.Exhaustive},
	}
	if first.Against != nil {
		m.against = newMerger(first.Against)
	}
	return m
}

func (m *merger) add(path string, r *Report) error {
	part, first := r.Part, m.first.Part
	switch other, seen := m.files[part.Shard.Index]; {
	case part.Sweep != first.Sweep || part.Shard.Count != first.Shard.Count || (r.Against == nil) != (m.against == nil):
		return fmt.Errorf("%s and %s are shards of different sweeps: the kernel, the inputs or the number of shards changed",
			m.files[first.Shard.Index], path)
	case seen:
		return fmt.Errorf("%s and %s both hold shard %v of %s", other, path, part.Shard, r)
	}
	m.files[part.Shard.Index] = path
	m.result.Add(&part.Result.Tally)
	if part.Profile == nil {
		m.profile = nil
	} else if m.profile != nil {
		m.profile.Add(part.Profile)
	}
	if m.against != nil {
		return m.against.add(path, r.Against)
	}
	return nil
}

func (m *merger) report() *Report {
	r := NewReport(m.first.Target, &m.result, m.profile)
	if m.against != nil {
		r.Against = m.against.report()
	}
	return r
}

// Merge joins the JSON files of shards into the reports of the unsplit sweeps.
// If a shard is missing or was interrupted, its report is partial, and gaps says why.
func Merge(paths []string) (reports []*Report, gaps []string, err error) {
	var mergers []*merger
	for _, path := range paths {
		shards, err := readShard(path)
		if err != nil {
			return nil, nil, err
		}
		for _, r := range shards {
			at := slices.IndexFunc(mergers, func(m *merger) bool { return m.first.String() == r.String() })
			if at < 0 {
				at, mergers = len(mergers), append(mergers, newMerger(r))
			}
			if err := mergers[at].add(path, r); err != nil {
				return nil, nil, err
			}
		}
	}
	for _, m := range mergers {
		r := m.report()
		reports = append(reports, r)
		if gap := m.gap(); gap != "" {
			gaps = append(gaps, fmt.Sprintf("%s: %s", r, gap))
		}
	}
	return reports, gaps, nil
}

func (m *merger) gap() string {
	count := m.first.Part.Shard.Count
	for index := 1; index <= count; index++ {
		if _, ok := m.files[index]; !ok {
			return fmt.Sprintf("only %d of %d shards were given, and %d/%d is the first that is missing", len(m.files), count, index, count)
		}
	}
	if m.result.Coverage() == "partial" || m.against != nil && m.against.gap() != "" {
		return "a shard was interrupted"
	}
	return ""
}
