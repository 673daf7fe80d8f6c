// Package store keeps results on disk, each under a digest of all that went into it, so that work is not done twice.
//
// Each result is one file, which appears whole or not at all. So processes can share a folder, and
// machines can pool their folders by copying. A file that is lost or damaged only costs time.
package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Variable names the environment variable that moves the shared stores or, if it is "off", does without them.
const Variable = "SFPUGEN_CACHE"

// A Store is a folder of results. A nil Store keeps nothing.
type Store struct {
	dir          string
	limit        int64 // in bytes, or 0 for none
	hits, misses atomic.Int64
	written      atomic.Int64
}

// sharedLimit bounds the size of each shared store.
const sharedLimit = 128 << 20

// Shared returns the store for one kind of result in the user's cache folder, or nil if there is no such folder.
// When it is full, the results that have gone unused for longest make room.
func Shared(kind string) *Store {
	root := os.Getenv(Variable)
	if cache, err := os.UserCacheDir(); root == "" && err == nil {
		root = filepath.Join(cache, "sfpugen")
	}
	if root == "" || root == "off" {
		return nil
	}
	dir := filepath.Join(root, kind)
	s, _ := shared.LoadOrStore(dir, &Store{dir: dir, limit: sharedLimit})
	return s.(*Store)
}

var shared sync.Map // by folder

// At returns a store in a folder that the user named, from which nothing is ever deleted.
func At(dir string) *Store { return &Store{dir: dir} }

// Counts tells how many calls of Get found a result, and how many did not.
func (s *Store) Counts() (hits, misses int) { return int(s.hits.Load()), int(s.misses.Load()) }

// Get reads a result into what result points to, and reports whether there was one.
func (s *Store) Get(key Key, result any) bool {
	if s == nil {
		return false
	}
	text, _ := os.ReadFile(s.path(key)) // what cannot be read has no seal
	found, encoded, _ := bytes.Cut(text, []byte("\n"))
	if Key(found) != seal(key, encoded) || json.Unmarshal(encoded, result) != nil {
		s.misses.Add(1)
		return false
	}
	s.hits.Add(1)
	_ = os.Chtimes(s.path(key), time.Time{}, time.Now()) // marks it as in use
	return true
}

// Put keeps a result, as JSON. Its error matters only to a caller whose purpose is to fill the store.
func (s *Store) Put(key Key, result any) error {
	if s == nil {
		return nil
	}
	encoded, err := json.Marshal(result)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(s.dir, "*"+suffix)
	if err != nil {
		return err
	}
	text := slices.Concat([]byte(seal(key, encoded)+"\n"), encoded)
	_, err = file.Write(text)
	if err = errors.Join(err, file.Chmod(0o644), file.Close(), os.Rename(file.Name(), s.path(key))); err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	// A process trims at its first result, and again whenever it has written an eighth of the limit.
	size := onDisk(int64(len(text)))
	if total := s.written.Add(size); s.limit > 0 && (total == size || total%(s.limit/8) < size) {
		s.trim()
	}
	return nil
}

// Reuse returns the stored result, or else computes it and keeps it. An error is never kept.
func Reuse[T any](s *Store, key Key, compute func() (T, error)) (T, error) {
	var stored T
	if s.Get(key, &stored) {
		return stored, nil
	}
	result, err := compute()
	if err == nil {
		_ = s.Put(key, result) // the next run computes it again
	}
	return result, err
}

const suffix = ".result"

func (s *Store) path(key Key) string { return filepath.Join(s.dir, string(key)+suffix) }

// seal is a file's first line. It shows a file that was cut short, edited or renamed.
func seal(key Key, encoded []byte) Key { return digest(append([]byte(key), encoded...)) }

// onDisk rounds a file's size up to whole blocks.
func onDisk(size int64) int64 {
	const block = 4096
	return (size/block + 1) * block
}

// trim deletes the results beyond the limit, from the one used longest ago. Another process may be doing the same.
func (s *Store) trim() {
	entries, _ := os.ReadDir(s.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == suffix {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	room := s.limit
	for _, file := range files {
		if room -= onDisk(file.Size()); room < 0 {
			_ = os.Remove(filepath.Join(s.dir, file.Name()))
		}
	}
}
