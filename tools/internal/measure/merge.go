package measure

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/measure/casefile"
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
	data, err := casefile.Text(path, maxShardBytes)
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

// absorb adds another shard's sweeps to r's, or returns false if they are not parts of the same ones.
func (r *Report) absorb(other *Report) bool {
	if r == nil || other == nil {
		return r == other
	}
	sum, part := r.Part, other.Part
	if sum.Sweep != part.Sweep || sum.Shard.Count != part.Shard.Count {
		return false
	}
	sum.Result.Add(&part.Result.Tally)
	if part.Profile == nil {
		sum.Profile = nil
	} else if sum.Profile != nil {
		sum.Profile.Add(part.Profile)
	}
	return r.Against.absorb(other.Against)
}

// whole returns the report of all that a shard has absorbed.
func (r *Report) whole() *Report {
	whole := NewReport(r.Target, r.Part.Result)
	if whole.Profile = r.Part.Profile; r.Against != nil {
		whole.Against = r.Against.whole()
	}
	return whole
}

// Merge joins the JSON files of shards into the reports of the unsplit sweeps.
// If a shard is missing or was interrupted, its report is partial, and gaps says why.
func Merge(paths []string) (reports []*Report, gaps []string, err error) {
	files := map[string]map[int]string{} // by target, and then by shard
	for _, path := range paths {
		shards, err := readShard(path)
		if err != nil {
			return nil, nil, err
		}
		for _, r := range shards {
			name, shard := r.String(), r.Part.Shard
			at := slices.IndexFunc(reports, func(first *Report) bool { return first.String() == name })
			switch {
			case at < 0:
				reports, files[name] = append(reports, r), map[int]string{}
			case !reports[at].absorb(r):
				return nil, nil, fmt.Errorf("%s and %s are shards of different sweeps: the kernel, the inputs or the number of shards changed",
					files[name][reports[at].Part.Shard.Index], path)
			case files[name][shard.Index] != "":
				return nil, nil, fmt.Errorf("%s and %s both hold shard %v of %s", files[name][shard.Index], path, shard, r)
			}
			files[name][shard.Index] = path
		}
	}
	for i, r := range reports {
		reports[i] = r.whole()
		if gap := reports[i].gap(files[r.String()], r.Part.Shard.Count); gap != "" {
			gaps = append(gaps, fmt.Sprintf("%s: %s", r, gap))
		}
	}
	return reports, gaps, nil
}

func (r *Report) gap(files map[int]string, count int) string {
	for index := 1; index <= count; index++ {
		if files[index] == "" {
			return fmt.Sprintf("only %d of %d shards were given, and %d/%d is the first that is missing", len(files), count, index, count)
		}
	}
	return when(slices.ContainsFunc(r.Sides(), func(side *Report) bool { return side.Coverage == "partial" }), "a shard was interrupted")
}
