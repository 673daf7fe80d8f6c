package loader

import (
	"go/types"
	"reflect"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
)

// holds reports whether a value of some type can contain a kernel, at any depth.
// What is behind an interface shows only at run time, so orInterface says whether one counts.
func holds(root types.Type, orInterface bool) bool {
	seen := map[types.Type]bool{}
	var visit func(types.Type) bool
	visit = func(t types.Type) bool {
		if t = types.Unalias(t); seen[t] {
			return false
		}
		seen[t] = true
		switch u := t.Underlying().(type) {
		case *types.Interface:
			return orInterface
		case *types.Struct:
			found := t.String() == ir.DSLPackage+".Kernel"
			for field := range u.Fields() {
				found = found || visit(field.Type())
			}
			return found
		case *types.Map:
			return visit(u.Key()) || visit(u.Elem())
		case interface{ Elem() types.Type }: // a pointer, array, slice or channel
			return visit(u.Elem())
		}
		return false
	}
	return visit(root)
}

// yields reports whether a type hands out kernels only when it is called, ranged over or received from.
func yields(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Chan:
		return holds(u.Elem(), false)
	case *types.Signature:
		if u.Params().Len() == 1 { // an iterator takes the function that it yields to
			if yield, ok := u.Params().At(0).Type().Underlying().(*types.Signature); ok {
				return anyHolds(yield.Params())
			}
		}
		return u.Params().Len() == 0 && anyHolds(u.Results())
	}
	return false
}

func anyHolds(list *types.Tuple) (found bool) {
	for v := range list.Variables() {
		found = found || holds(v.Type(), false)
	}
	return found
}

// A walk finds the kernels that a value contains.
type walk struct {
	pointers, copies []*dsl.Kernel
	seen             map[place]bool
}

// A place is what a pointer, map or slice refers to.
type place struct {
	address uintptr
	length  int
	kind    reflect.Type
}

func kernelsIn(value any) *walk {
	w := &walk{seen: map[place]bool{}}
	w.visit(reflect.ValueOf(value))
	return w
}

func (w *walk) visit(v reflect.Value) {
	if !v.IsValid() {
		return
	}
	switch k := v.Interface().(type) {
	case *dsl.Kernel:
		if k != nil {
			w.pointers = append(w.pointers, k)
		}
		return
	case dsl.Kernel:
		w.copies = append(w.copies, &k)
		return
	}
	if kind := v.Kind(); kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Slice {
		at := place{address: v.Pointer(), kind: v.Type()}
		if kind == reflect.Slice {
			at.length = v.Len()
		}
		if w.seen[at] { // a cycle
			return
		}
		w.seen[at] = true
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		w.visit(v.Elem())
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			w.visit(v.Index(i))
		}
	case reflect.Map:
		for key, element := range v.Seq2() {
			w.visit(key)
			w.visit(element)
		}
	case reflect.Struct:
		// An unexported field can be read only through its address.
		addressable := reflect.New(v.Type()).Elem()
		addressable.Set(v)
		for i := range v.NumField() {
			field := addressable.Field(i)
			w.visit(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem())
		}
	}
}
