package sim

import (
	"encoding/binary"
	"fmt"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/llptx/llptx/device/internal/ptx"
)

// The upper word of a generic address is a window onto a state space, or the
// number of an allocation in global memory. So no overrun reaches a neighbour,
// and an address that is used in the wrong space always faults.
const (
	windowShift    = 32
	sharedWindow   = 0x10 << windowShift
	localWindow    = 0x20 << windowShift
	constWindow    = 0x30 << windowShift
	paramWindow    = 0x40 << windowShift
	functionWindow = 0x50 << windowShift
	firstSegment   = 0x100
	windowOffset   = 1<<windowShift - 1

	// A shared address holds, above its offset, the rank of its block in the cluster.
	rankShift    = 24
	sharedOffset = 1<<rankShift - 1

	// Where each space starts. They differ so that a mix-up faults.
	sharedBase = 0x400
	localBase  = 0x1000_0000
	constBase  = 0x2000_0000
	paramBase  = 0x3000_0000

	maxAllocation = 1 << 31
	garbageByte   = 0xCD
	garbage       = garbageByte * 0x0101010101010101
)

// windowOf returns what cvta adds to an address in the given space.
func windowOf(space ptx.Space) uint64 {
	switch space {
	case ptx.Shared:
		return sharedWindow
	case ptx.Local:
		return localWindow
	case ptx.Const:
		return constWindow
	case ptx.Param:
		return paramWindow
	}
	return 0
}

// spaceOf returns the space that a generic address lies in.
func spaceOf(addr uint64) ptx.Space {
	switch addr &^ windowOffset {
	case sharedWindow:
		return ptx.Shared
	case localWindow:
		return ptx.Local
	case constWindow:
		return ptx.Const
	case paramWindow:
		return ptx.Param
	}
	return ptx.Global
}

// place returns the first offset from n on that has the given alignment and no
// greater one, so that an access that assumes more is caught.
func place(n, align int64) int64 { return ptx.AlignUp(n+align, 2*align) - align }

// fill sets every element of s to v. Doubling a prefix is faster than a loop on all but short slices.
func fill[T byte | uint64](s []T, v T) {
	if len(s) <= 2*warpSize {
		for i := range s {
			s[i] = v
		}
		return
	}
	fill(s[:warpSize], v)
	for n := warpSize; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}

// An object is a range of bytes that one access must stay within.
type object struct {
	name string
	base uint64
	data []byte
}

func (o *object) holds(addr, size uint64) bool {
	offset := addr - o.base
	return offset <= uint64(len(o.data)) && size <= uint64(len(o.data))-offset
}

// touches reports whether an access has any byte in the object.
func (o *object) touches(addr, size uint64) bool {
	return max(addr, o.base) < min(addr+size, o.base+uint64(len(o.data)))
}

// A bank holds the variables of the shared, constant or parameter space, in
// order of address.
type bank []object

// nearest returns the variable that addr is in or closest to, or nil if there is none.
func (b bank) nearest(addr uint64) *object {
	switch len(b) {
	case 0:
		return nil
	case 1:
		return &b[0]
	}
	return &b[sort.Search(len(b)-1, func(i int) bool {
		end := b[i].base + uint64(len(b[i].data))
		return addr < end+(b[i+1].base-end)/2
	})]
}

// A segment is one allocation of global memory.
type segment struct {
	object
	owner owner
}

// An owner is who may free a segment.
type owner uint8

const (
	hostBuffer owner = iota
	deviceHeap
	moduleVariable
	moduleConstant // the host's view of a .const variable, which kernels only read
)

// globalMemory is read without locking by every running warp.
type globalMemory struct {
	mu       sync.Mutex
	segments atomic.Pointer[[]atomic.Pointer[segment]]
	count    int
	room     int64

	// Atomic and volatile accesses hold the lock of their address.
	locks [64]struct {
		sync.Mutex
		_ [56]byte // a cache line each
	}
}

func (m *globalMemory) reset(limit int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.segments.Store(new([]atomic.Pointer[segment]))
	m.count, m.room = 0, limit
}

func (m *globalMemory) lockOf(addr uint64) *sync.Mutex {
	return &m.locks[addr/maxAccess%uint64(len(m.locks))].Mutex
}

// find returns the live segment in or near which addr lies, or nil.
func (m *globalMemory) find(addr uint64) *segment {
	segments := *m.segments.Load()
	if i := addr>>windowShift - firstSegment; i < uint64(len(segments)) {
		return segments[i].Load()
	}
	return nil
}

func (m *globalMemory) alloc(size, align int64, owner owner, name string) (*segment, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if size < 0 || size > min(maxAllocation, m.room) {
		return nil, fmt.Errorf("cannot allocate %d bytes for %s: the CPU executor has room for %d", size, name, min(maxAllocation, m.room))
	}
	segments := *m.segments.Load()
	if m.count == len(segments) {
		grown := make([]atomic.Pointer[segment], 2*m.count+8)
		for i := range segments {
			grown[i].Store(segments[i].Load())
		}
		segments = grown
		m.segments.Store(&grown)
	}
	// Starting well inside the window lets an underrun be named too.
	base := uint64(firstSegment+m.count)<<windowShift + uint64(place(1<<28, align))
	s := &segment{object{name, base, make([]byte, size)}, owner}
	segments[m.count].Store(s)
	m.count++
	m.room -= size
	return s, nil
}

func (m *globalMemory) free(addr uint64, owner owner) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.find(addr)
	if s == nil || s.base != addr || s.owner != owner {
		return fmt.Errorf("cannot free %#x: it is not the start of a live allocation of that kind", addr)
	}
	(*m.segments.Load())[addr>>windowShift-firstSegment].Store(nil)
	m.room += int64(len(s.data))
	return nil
}

// getUint returns the little-endian integer of 1, 2, 4 or 8 bytes that b starts with.
func getUint(b []byte, size int) uint64 {
	switch size {
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case 8:
		return binary.LittleEndian.Uint64(b)
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	}
	return uint64(b[0])
}

func putUint(b []byte, size int, v uint64) {
	switch size {
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(v))
	case 8:
		binary.LittleEndian.PutUint64(b, v)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(v))
	default:
		b[0] = byte(v)
	}
}
