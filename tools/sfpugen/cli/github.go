package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
)

// What GitHub Actions wants escaped in a workflow command.
var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotation is the workflow command that marks the failure's line. GitHub takes paths from the workspace.
func (f failure) annotation(workspace string) string {
	properties := "title=" + escapeProperty.Replace("sfpugen check: "+cmp.Or(f.Kind, "error"))
	if f.File != "" {
		file, _ := filepath.Abs(f.File) // without a current folder, the file is left out
		root, _ := filepath.Abs(workspace)
		if relative, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(relative) {
			properties = fmt.Sprintf("file=%s,line=%d,%s", escapeProperty.Replace(filepath.ToSlash(relative)), max(f.Line, 1), properties)
		}
	}
	return "::error " + properties + "::" + escapeMessage.Replace(strings.TrimSpace(f.Message+"\n"+f.advice()))
}
