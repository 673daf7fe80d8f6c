package lanes

func vectorEngines() []Engine { return nil }
