// Package libnvvm is the interface of NVIDIA's libNVVM in Go's terms. Package cmd/libnvvm
// exports it to C.
package libnvvm

import (
	"bytes"
	"sync"

	"github.com/llptx/llptx"
)

// Handle is an nvvmProgram. It is a number, not an address, so that a stale one is an error
// and not a crash. No program has the handle 0.
type Handle uintptr

// Library holds the programs of a process. The zero value is ready, and its methods may be
// called concurrently.
type Library struct {
	// PTX, if set, is the version of PTX to write in place of the oldest that serves.
	PTX string

	mu       sync.Mutex
	programs map[Handle]*Program
	last     Handle
	recent   llptx.Source // the latest large lazy module
}

// Create returns the handle of a new, empty program.
func (l *Library) Create() Handle {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.programs == nil {
		l.programs = make(map[Handle]*Program)
	}
	l.last++
	l.programs[l.last] = &Program{library: l}
	return l.last
}

// Destroy forgets a program.
func (l *Library) Destroy(h Handle) Result {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.programs[h] == nil {
		return InvalidProgram
	}
	delete(l.programs, h)
	return Success
}

// With calls use with the program of a handle, which no other thread is using meanwhile.
func (l *Library) With(h Handle, use func(*Program) Result) Result {
	l.mu.Lock()
	p := l.programs[h]
	l.mu.Unlock()
	if p == nil {
		return InvalidProgram
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return use(p)
}

// share returns a copy of a lazy module, which other programs may have too. Clients add
// libdevice to every program, and it need be copied and indexed only once.
func (l *Library) share(data []byte) llptx.Source {
	const least, most = 64 << 10, 16 << 20
	if len(data) < least || len(data) > most {
		return llptx.Source{Data: bytes.Clone(data)}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !bytes.Equal(l.recent.Data, data) {
		l.recent = llptx.Source{Data: bytes.Clone(data)}.Indexed()
	}
	return l.recent
}
