package ir

import "embed"

// Source is the text of this package and those inside it, so that no stored result outlives a change to them.
//
//go:embed [a-z]*
var Source embed.FS
