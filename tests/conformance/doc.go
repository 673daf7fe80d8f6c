// Package conformance checks the interpreter against single-instruction results of Tenstorrent's
// simulator, ttsim. The cases are not part of the project: SFPU_VECTORS names their folder,
// which holds gzipped tables under wh/ and bh/.
package conformance
