package ulp

// A Profile holds the largest error in each region of the inputs.
type Profile struct{}

func (p *Profile) blank() *Profile     { return &Profile{} }
func (p *Profile) record(*worker, int) {}

// Add merges other into p.
func (p *Profile) Add(*Profile) {}
