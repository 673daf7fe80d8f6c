package store

import (
	"crypto/sha256"
	"embed"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io/fs"
	"math"
	"reflect"
	"strings"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// A Key is a digest of everything that a result depends on. It is the same on every machine.
type Key string

// covered is the source that every key depends on.
var covered = []embed.FS{arch.Source, ir.Source}

// Cover makes every key depend on more source. Only an init function may call it.
func Cover(sources ...embed.FS) { covered = append(covered, sources...) }

// KeyOf digests the source of sfpugen's compiler, interpreter and checkers, and then the ingredients.
// It follows pointers, which must form no cycle, and reads unexported fields. An ingredient of type
// embed.FS stands for its files, less tests: that is how a package under tools adds its own source.
// KeyOf panics at a function, or a map that is not nil, for which the caller has to find a value that can be compared.
func KeyOf(ingredients ...any) Key {
	var text []byte
	for _, source := range covered {
		text = append(text, digestOf(source)...)
	}
	for _, ingredient := range ingredients {
		if source, ok := ingredient.(embed.FS); ok {
			ingredient = digestOf(source)
		}
		text = appendValue(text, reflect.ValueOf(&ingredient).Elem())
	}
	return digest(text)
}

func digest(text []byte) Key {
	sum := sha256.Sum256(text)
	return Key(hex.EncodeToString(sum[:]))
}

// appendValue writes a value so that no other of its type reads the same.
func appendValue(text []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case v.CanInt():
		return binary.AppendVarint(text, v.Int())
	case v.CanUint():
		return binary.AppendUvarint(text, v.Uint())
	case v.CanFloat():
		return binary.AppendUvarint(text, math.Float64bits(v.Float()))
	case kind == reflect.String:
		return append(binary.AppendUvarint(text, uint64(v.Len())), v.String()...)
	case kind == reflect.Bool && v.Bool():
		return append(text, 1)
	case kind == reflect.Bool, (kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Map) && v.IsNil():
		return append(text, 0)
	case kind == reflect.Pointer:
		return appendValue(append(text, 1), v.Elem())
	case kind == reflect.Interface:
		return appendValue(fmt.Appendf(text, "%s\n", v.Elem().Type()), v.Elem())
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return append(binary.AppendUvarint(text, uint64(v.Len())), v.Bytes()...)
	case kind == reflect.Slice, kind == reflect.Array:
		text = binary.AppendUvarint(text, uint64(v.Len()))
		for i := range v.Len() {
			text = appendValue(text, v.Index(i))
		}
		return text
	case kind == reflect.Struct:
		for i := range v.NumField() {
			text = appendValue(text, v.Field(i))
		}
		return text
	}
	panic(fmt.Sprintf("a %s cannot be part of a key", v.Type()))
}

var digests sync.Map // by embed.FS

func digestOf(source embed.FS) Key {
	known, ok := digests.Load(source)
	if !ok {
		known = digestFiles(source)
		digests.Store(source, known)
	}
	return known.(Key)
}

// digestFiles is for embedded files, which can always be read.
func digestFiles(files fs.FS) Key {
	var text []byte
	_ = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && !strings.HasSuffix(path, "_test.go") && !strings.Contains("/"+path, "/testdata/") {
			contents, _ := fs.ReadFile(files, path)
			text = fmt.Appendln(text, path, digest(contents))
		}
		return nil
	})
	return digest(text)
}
