package verify

import (
	"path/filepath"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/toolchain/probe"
)

// Headers is the C++ of one dialect, in memory or on disk, laid out as ARCH/FILE.
type Headers struct {
	Dialect string
	// Scheduled says that the entry points are our own instruction streams, so that the cycle budgets bind them.
	Scheduled bool
	Texts     map[string]string
	Dir       string // if Texts is nil
}

func (h Headers) open(chip *arch.Chip, file string) probe.Header {
	if h.Texts == nil {
		return probe.Header{Path: filepath.Join(h.Dir, chip.Name, file), Standalone: true}
	}
	header := probe.Header{Path: file, Text: h.Texts[chip.Name+"/"+file], Standalone: true, Others: map[string]string{}}
	for path, text := range h.Texts {
		if filepath.Dir(path) == chip.Name {
			header.Others[filepath.Base(path)] = text
		}
	}
	return header
}
