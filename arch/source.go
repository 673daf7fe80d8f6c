package arch

import "embed"

// Source is the package's own text, so that no stored result outlives a change to it.
//
//go:embed [a-z]*.go
var Source embed.FS
