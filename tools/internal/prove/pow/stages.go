package pow

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/prove/parts"
)

// A body is one branch of the routine, with the nodes at which its stages meet. They are found by the
// graph's shape alone. That is only a guess, and a wrong one fails the proof of some stage.
type body struct {
	Body
	log *logarithm // nil if the body does not have the stages

	// shifted is shifter + t, rounded. tail is what t has beyond that, or nil if the format has no need of it.
	shifted, tail *Node
	shifter       float64
	// argument is what the exponential takes in shifted's place, since special cases may be put there.
	argument *Node
	power    *Node // 2^t

	// Without a tail: the power for every argument.
	tableParts []*parts.Part[[]run]
	table      []run
}

func (b *body) String() string {
	if b.Label == "" {
		return ""
	}
	return fmt.Sprintf("branch %q: ", b.Label)
}

// factors returns the factors of a multiply-add of which one depends on y alone and the other on x.
func (p *Proof) factors(n *Node) (ofY, ofX *Node) {
	for i := 0; n.Op == ir.Mad && i < 2; i++ {
		if n.Args[i].Reads == p.y.Reads && n.Args[1-i].Reads&p.x.Reads != 0 {
			return n.Args[i], n.Args[1-i]
		}
	}
	return nil, nil
}

func (p *Proof) isProduct(n *Node) bool {
	ofY, _ := p.factors(n)
	return ofY != nil
}

// findStages leaves b.log nil if the body has no exponential of a product.
func (p *Proof) findStages(b *body) error {
	nodes := Needed(b.Result)
	if p.claim.Routine.Program.Dst == arch.FP32 {
		findDoubleStages(b, nodes, p.isProduct)
	} else {
		findSingleStages(b, nodes, p.isProduct)
	}
	if b.power == nil {
		return nil
	}
	var logParts []*Node
	for _, n := range Needed(b.shifted, b.last()) {
		if ofY, ofX := p.factors(n); ofY != nil {
			for ofX.Op == ir.Neg || ofX.Op == ir.Select && ofX.Reads != p.x.Reads {
				ofX = ofX.Args[len(ofX.Args)-1]
			}
			if !slices.Contains(logParts, ofX) {
				logParts = append(logParts, ofX)
			}
		}
	}
	if len(logParts) > 2 || slices.ContainsFunc(logParts, func(n *Node) bool { return n.Reads != p.x.Reads }) {
		return errors.New("y is not multiplied by a logarithm of one or two parts")
	}
	addend := b.shifted
	for addend.Op == ir.Mad {
		addend = addend.Args[2]
	}
	if b.shifter = ValueOf(addend.Aux); addend.Op != ir.Const || !(math.Abs(b.shifter) < 1<<20) {
		return errors.New("the product is not added to a constant")
	}
	b.log = p.logarithmOf(logParts)
	return nil
}

func (b *body) last() *Node {
	if b.tail != nil {
		return b.tail
	}
	return b.shifted
}

// findDoubleStages looks for a product whose bits are shifted, a last product that depends
// on that one, and a multiplication of a function of those two by a function of the first.
func findDoubleStages(b *body, nodes []*Node, isProduct func(*Node) bool) {
	shift := slices.IndexFunc(nodes, func(n *Node) bool { return n.Op == ir.Shift && isProduct(n.Args[0]) })
	if shift < 0 {
		return
	}
	b.shifted, b.argument = nodes[shift].Args[0], nodes[shift].Args[0]
	for _, n := range nodes {
		if isProduct(n) && slices.Contains(Needed(n.Args[2]), b.shifted) {
			b.tail = n
		}
	}
	for _, n := range nodes {
		if b.tail != nil && n.Op == ir.Mad && n.Args[2].IsConst(0) {
			if cut := Cut(n, b.shifted, b.tail); cut != nil && cut.Args[0].Reads*cut.Args[1].Reads == 3 {
				b.power = n
			}
		}
	}
}

// findSingleStages looks for the earliest node of which the result, but for its sign, is a function.
func findSingleStages(b *body, nodes []*Node, isProduct func(*Node) bool) {
	power := b.Result
	if power.Op == ir.CopySign {
		power = power.Args[0]
	}
	first := slices.IndexFunc(nodes, func(n *Node) bool { return n.Reads == 3 && Cut(power, n) != nil })
	if first < 0 {
		return
	}
	for _, n := range Needed(nodes[first]) {
		if isProduct(n) && n.Args[2].Op == ir.Const && !n.Args[2].IsConst(0) {
			b.shifted, b.argument, b.power = n, nodes[first], power
		}
	}
}
