//go:build !amd64

package lanes

func vectorEngines() []Engine { return nil }
