package lanes

import "golang.org/x/sys/cpu"

func vectorEngines() []Engine {
	var engines []Engine
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
		engines = append(engines, Engine{"avx512", &avx512})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		engines = append(engines, Engine{"avx2", &avx2})
	}
	return engines
}
