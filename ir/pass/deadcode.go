package pass

import "github.com/sfpugen/sfpugen/ir"

// RemoveDeadCode drops the values that neither the result nor a guard depends on.
func RemoveDeadCode(a *Attempt) {
	body, carryOf := a.Body.IR, map[*ir.Value]*ir.Value{}
	for _, v := range body.Values {
		if v.Op == ir.Carry {
			carryOf[v.Args[0]] = v
		}
	}
	live := make([]bool, len(body.Values))
	work := append([]*ir.Value{body.Result}, body.Guards...)
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if live[v.ID] {
			continue
		}
		live[v.ID] = true
		work = append(work, v.Args...)
		if carry := carryOf[v]; carry != nil {
			work = append(work, carry)
		}
	}
	values := body.Values
	body.Values = nil
	for id, v := range values {
		if live[id] {
			body.Append(v)
		}
	}
}
