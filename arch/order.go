package arch

// Rank numbers the fp32 bit patterns in the order in which the SFPU compares them:
// -NaN < -Inf < -0 < +0 < +Inf < +NaN. +0 has rank 0, and neighbours differ by one.
func Rank(bits uint32) int32 { return int32(bits ^ uint32(int32(bits)>>31)>>1) }

// Ranked is the inverse of Rank.
func Ranked(rank int32) uint32 { return uint32(Rank(uint32(rank))) }
