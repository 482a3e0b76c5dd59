// Package scratch holds the reusable, index-addressed containers that passes use in place of maps.
package scratch

import "math"

// Golden is 2⁶⁴ over the golden ratio. Multiplying by it spreads a key over the high bits of a hash.
const Golden = 0x9E3779B97F4A7C15

// Zeroed returns n zero elements, in the memory of s if that is large enough.
func Zeroed[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/4)
	}
	s = s[:n]
	clear(s)
	return s
}

// Extended returns s with zero elements added until it has at least n.
func Extended[T any](s []T, n int) []T {
	if len(s) >= n {
		return s
	}
	if cap(s) < n { // append would grow a long slice by only a quarter
		return append(make([]T, 0, max(n+n/4, 2*cap(s))), s...)[:n]
	}
	clear(s[len(s):n])
	return s[:n]
}

// Pop removes and returns the last element of a stack.
func Pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

// Push is append that doubles a full slice, however long.
func Push[T any](s []T, element T) []T {
	if len(s) == cap(s) {
		const least = 16
		s = append(make([]T, 0, max(least, 2*len(s))), s...)
	}
	return append(s, element)
}

// Map maps small dense handles, such as local values and blocks, to values. It grows as
// needed and is emptied in constant time. A key that is absent costs four bytes, whatever
// the size of a value. The zero value is empty.
type Map[K ~uint32, V any] struct {
	places  []uint32 // by key; one counts only if the entry there names that key
	entries []entry[K, V]
}

type entry[K, V any] struct {
	key   K
	value V
}

// Clear empties the map.
func (m *Map[K, V]) Clear() { m.entries = m.entries[:0] }

// Find returns the value of key for changing, or nil. The pointer is good until another key
// is added. Any key may be asked for, however large.
func (m *Map[K, V]) Find(key K) *V {
	if uint(key) < uint(len(m.places)) {
		if place := m.places[key]; uint(place) < uint(len(m.entries)) && m.entries[place].key == key {
			return &m.entries[place].value
		}
	}
	return nil
}

// Has reports whether key is present.
func (m *Map[K, V]) Has(key K) bool { return m.Find(key) != nil }

// Get returns the value of key, or the zero value.
func (m *Map[K, V]) Get(key K) (value V) {
	if found := m.Find(key); found != nil {
		value = *found
	}
	return value
}

// At is [Map.Find] that adds a zero value if there is none.
func (m *Map[K, V]) At(key K) *V {
	if found := m.Find(key); found != nil {
		return found
	}
	place := len(m.entries)
	if int(key) >= len(m.places) || place == cap(m.entries) {
		m.grow(key)
	}
	m.places[key], m.entries = uint32(place), append(m.entries, entry[K, V]{key: key})
	return &m.entries[place].value
}

// grow makes room for a key, and uses all the room that it gets so that the next key finds some.
func (m *Map[K, V]) grow(key K) {
	m.places = Extended(m.places, int(key)+1)
	m.places = m.places[:cap(m.places)]
	m.entries = Push(m.entries, entry[K, V]{})[:len(m.entries)]
}

// Set sets the value of key.
func (m *Map[K, V]) Set(key K, value V) { *m.At(key) = value }

// Delete removes key.
func (m *Map[K, V]) Delete(key K) {
	if m.Has(key) {
		m.places[key] = math.MaxUint32
	}
}

// Set is a [Map] without values.
type Set[K ~uint32] struct {
	stamps []uint32 // by key; one more than the epoch if it is present
	epoch  uint32
}

// Clear empties the set.
func (s *Set[K]) Clear() { s.epoch++ }

// Has reports whether key is present.
func (s *Set[K]) Has(key K) bool {
	return uint(key) < uint(len(s.stamps)) && s.stamps[key] == s.epoch+1
}

// Add adds key, and reports whether it is new.
func (s *Set[K]) Add(key K) bool {
	if s.Has(key) {
		return false
	}
	s.stamps = Extended(s.stamps, int(key)+1)
	s.stamps[key] = s.epoch + 1
	return true
}

// Delete removes key.
func (s *Set[K]) Delete(key K) {
	if s.Has(key) {
		s.stamps[key] = 0
	}
}
