package survey

import (
	"fmt"
	"math"
	"net/url"
	"path/filepath"

	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
	"github.com/sfpugen/sfpugen/tools/internal/measure/chart"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// Draw writes the errors of each op that ran as OP.png in dir, and returns Markdown that shows them.
// It does nothing if dir is "". The survey must have had Options.Profile.
func (r *Report) Draw(dir string) (links string, err error) {
	if dir == "" {
		return "", nil
	}
	var ops []string
	panels := map[string][]*measure.Report{} // one for each chip and format
	for _, row := range r.rows {
		var latest *measure.Report
		for _, e := range row.sides {
			if e != nil {
				side := *e.accuracy
				side.Against, side.CyclesPerRow, latest = latest, math.Round(10*e.CyclesPerRow)/10, &side
			}
		}
		if panels[row.Op] == nil {
			ops = append(ops, row.Op)
		}
		panels[row.Op] = append(panels[row.Op], latest)
	}
	var files folder.Batch
	for _, op := range ops {
		path := filepath.Join(dir, op+".png")
		picture, err := chart.Render(path, panels[op])
		if err != nil {
			return "", err
		}
		files.Write(path, picture)
		links += fmt.Sprintf("\n![%s](%s)\n", table.Escape(op), &url.URL{Path: filepath.ToSlash(path)})
	}
	if err := files.Commit(); err != nil {
		return "", err
	}
	return links, nil
}
