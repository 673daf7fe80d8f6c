package metaltest

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
)

// TakenFormats returns the Dst formats in which a kernel does not leave every call to tt-metal.
// ttnn defines INP_FLOAT32 for fp32 tensors, and tt-llk's tests never do.
func TakenFormats(k *dsl.Kernel, chip *arch.Chip, definesInpFloat32 bool) []arch.Format {
	return slices.DeleteFunc(slices.Clone(k.Signature().Formats()), func(dst arch.Format) bool {
		if !k.RunsOn(chip) {
			return true
		}
		fp32 := dst == arch.FP32
		build := map[string]any{
			"DST_ACCUM_MODE": fp32, "is_fp32_dest_acc_en": fp32, "INP_FLOAT32": fp32 && definesInpFloat32,
			"ARCH_WORMHOLE": chip == arch.WormholeB0, "ARCH_BLACKHOLE": chip == arch.Blackhole,
		}
		for name, value := range k.Replaces.When {
			if actual, known := build[name]; known && actual != value {
				return true
			}
		}
		return slices.ContainsFunc(k.Replaces.Unless, func(conditions map[string]any) bool {
			for name, value := range conditions {
				if build[name] != value {
					return false
				}
			}
			return true
		})
	})
}
