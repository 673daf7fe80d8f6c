// Package toolchain holds the tests that need Tenstorrent's real compiler.
// They skip without it; docs/verifying.md says how to get it.
package toolchain
