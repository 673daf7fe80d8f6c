package verify

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// Headers is the C++ of one dialect, in memory or on disk, laid out as ARCH/FILE.
type Headers struct {
	// Dialect labels the rows. The cycle budgets bind only TTI, where the schedule is our own.
	Dialect compile.Dialect
	Texts   map[string]string
	Dir     string // if Texts is nil
}

// Generate writes kernels to memory, in the dialect that they were compiled for.
func Generate(kernels []*compile.Kernel) (Headers, error) {
	headers := Headers{Texts: map[string]string{}}
	files, err := emit.Headers(kernels)
	for _, file := range files {
		headers.Dialect, headers.Texts[file.Path] = file.Kernels[0].Routines[0].Dialect, string(file.Text)
	}
	return headers, err
}

// ErrNoChip is the cause of the error for a folder of headers that lacks a chip.
var ErrNoChip = errors.New("has no folder")

// CheckFolder makes sure that a header which is missing from dir is never replaced by the tree's own.
func CheckFolder(dir string, chips []*arch.Chip, kernels []*dsl.Kernel) error {
	for _, chip := range chips {
		if _, err := os.Stat(filepath.Join(dir, chip.Name)); err != nil {
			return fmt.Errorf("%s %w %s", dir, ErrNoChip, chip)
		}
		for _, k := range kernels {
			if _, err := os.Stat(filepath.Join(dir, chip.Name, k.Header.File)); err != nil {
				return fmt.Errorf("the header of kernel %s is missing: %w", k.Name, err)
			}
		}
	}
	return nil
}

func (h Headers) open(chip *arch.Chip, file string) *bench.Header {
	if h.Texts == nil {
		return &bench.Header{Path: filepath.Join(h.Dir, chip.Name, file), Standalone: true}
	}
	header := &bench.Header{Path: file, Text: h.Texts[chip.Name+"/"+file], Standalone: true, Others: map[string]string{}}
	for path, text := range h.Texts {
		if filepath.Dir(path) == chip.Name {
			header.Others[filepath.Base(path)] = text
		}
	}
	return header
}

func (h Headers) text(chip *arch.Chip, file string) (string, error) {
	if h.Texts != nil {
		return h.Texts[chip.Name+"/"+file], nil
	}
	text, err := os.ReadFile(filepath.Join(h.Dir, chip.Name, file))
	return string(text), err
}
