// Package scratch holds the reusable, index-addressed containers that passes use in place of maps.
package scratch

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
		return append(make([]T, 0, max(n, 2*cap(s))), s...)[:n]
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

// Map maps small dense handles, such as local values and blocks, to values. It grows as
// needed and is emptied in constant time. The zero value is empty.
type Map[K ~uint32, V any] struct {
	entries []entry[V]
	epoch   uint32
}

// An entry is present if its stamp is one more than the map's epoch.
type entry[V any] struct {
	value V
	stamp uint32
}

// Clear empties the map.
func (m *Map[K, V]) Clear() { m.epoch++ }

// Has reports whether key is present. Any key may be asked for, however large.
func (m *Map[K, V]) Has(key K) bool {
	return uint(key) < uint(len(m.entries)) && m.entries[key].stamp == m.epoch+1
}

// Get returns the value of key, or the zero value.
func (m *Map[K, V]) Get(key K) (value V) {
	if m.Has(key) {
		value = m.entries[key].value
	}
	return value
}

// At returns the value of key for changing, adding a zero one if there is none. The pointer
// is good until another key is added.
func (m *Map[K, V]) At(key K) *V {
	if !m.Has(key) {
		m.entries = Extended(m.entries, int(key)+1)
		m.entries[key] = entry[V]{stamp: m.epoch + 1}
	}
	return &m.entries[key].value
}

// Set sets the value of key.
func (m *Map[K, V]) Set(key K, value V) { *m.At(key) = value }

// Delete removes key.
func (m *Map[K, V]) Delete(key K) {
	if m.Has(key) {
		m.entries[key].stamp = 0
	}
}

// Set is a [Map] without values.
type Set[K ~uint32] struct{ stamps Map[K, [0]byte] }

// Clear empties the set.
func (s *Set[K]) Clear() { s.stamps.Clear() }

// Has reports whether key is present.
func (s *Set[K]) Has(key K) bool { return s.stamps.Has(key) }

// Add adds key, and reports whether it is new.
func (s *Set[K]) Add(key K) bool {
	if s.Has(key) {
		return false
	}
	s.stamps.At(key)
	return true
}

// Delete removes key.
func (s *Set[K]) Delete(key K) { s.stamps.Delete(key) }
