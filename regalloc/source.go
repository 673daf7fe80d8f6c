package regalloc

import "embed"

// Source is the text of this package and its checker, so that no stored result outlives a change to them.
//
//go:embed [a-z]*
var Source embed.FS
