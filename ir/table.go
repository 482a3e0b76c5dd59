package ir

import (
	"slices"
	"sync"
	"sync/atomic"
)

// table is an append-only array that is read without a lock. Growing copies it;
// whoever holds an index got it after its entry was written, and so sees that entry
// in whichever copy is current. Index 0 holds the zero entry.
type table[T any] struct {
	sync.Mutex // held to add or set
	entries    atomic.Pointer[[]T]
	used       uint32
}

func (t *table[T]) init(capacity int) {
	entries := make([]T, capacity)
	t.entries.Store(&entries)
	t.used = 1
}

func (t *table[T]) at(i uint32) *T { return &(*t.entries.Load())[i] }

// extend adds n zero entries and returns the index of the first.
func (t *table[T]) extend(n int) uint32 {
	first := t.used
	if old := *t.entries.Load(); int(first)+n > len(old) {
		needed := int(first) + n
		grown := make([]T, max(2*len(old), needed+needed/4))
		copy(grown, old)
		t.entries.Store(&grown)
	}
	t.used += uint32(n)
	return first
}

func (t *table[T]) add(entry T) uint32 {
	i := t.extend(1)
	*t.at(i) = entry
	return i
}

// interner is a table with one entry for each distinct key.
type interner[T any] struct {
	table[T]
	index map[string]uint32
}

func (t *interner[T]) init(capacity int) {
	t.table.init(capacity)
	t.index = make(map[string]uint32)
}

// intern returns the index of key's entry, calling build if it is new.
func (t *interner[T]) intern(key []byte, build func() T) uint32 {
	t.Lock()
	defer t.Unlock()
	i, ok := t.index[string(key)]
	if !ok {
		i = t.add(build())
		t.index[string(key)] = i
	}
	return i
}

// key is an interner key under construction.
type key []byte

func (k key) word(x uint32) key { return append(k, byte(x), byte(x>>8), byte(x>>16), byte(x>>24)) }
func (k key) long(x uint64) key { return k.word(uint32(x)).word(uint32(x >> 32)) }
func (k key) text(s string) key { return append(k.word(uint32(len(s))), s...) }

func (k key) flag(b bool) key {
	if b {
		return append(k, 1)
	}
	return append(k, 0)
}

func appendHandles[H ~uint32](k key, handles []H) key {
	for _, h := range handles {
		k = k.word(uint32(h))
	}
	return k
}

// vocabulary numbers a few names: those that the compiler knows, then those that it meets.
type vocabulary struct {
	mu    sync.Mutex
	known []string
	met   []string
}

// number returns name's number, or false if that would be above limit.
func (v *vocabulary) number(name string, limit int) (int, bool) {
	if i := slices.Index(v.known, name); i >= 0 {
		return i, true
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	i := slices.Index(v.met, name)
	if i < 0 {
		if i = len(v.met); len(v.known)+i > limit {
			return 0, false
		}
		v.met = append(v.met, name)
	}
	return len(v.known) + i, true
}

func (v *vocabulary) name(number int) string {
	if number < len(v.known) {
		return v.known[number]
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.met[number-len(v.known)]
}
