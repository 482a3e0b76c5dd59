package libnvvm

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/internal/bitcode"
)

// Program is the modules that are compiled together, and what came of that.
type Program struct {
	mu           sync.Mutex
	library      *Library
	inputs, libs []llptx.Source
	built        *build // of the modules as they are now, or nil
	ptx          []byte
	log          string
}

// build is the outcome of compiling with some options.
type build struct {
	options []string
	result  Result
	ptx     []byte
	log     string
}

// Add adds a copy of a module, as text or bitcode.
func (p *Program) Add(data []byte, name string) {
	p.inputs, p.built = append(p.inputs, p.named(llptx.Source{Data: bytes.Clone(data)}, name)), nil
}

// AddLazy is [Program.Add] for a module of which only what the others need is taken.
func (p *Program) AddLazy(data []byte, name string) {
	p.libs, p.built = append(p.libs, p.named(p.library.share(data), name)), nil
}

func (p *Program) named(s llptx.Source, name string) llptx.Source {
	if !bitcode.Is(s.Data) {
		s.Data = bytes.TrimRight(s.Data, "\x00") // callers often count a C string's terminator
	}
	s.Name = name
	if name == "" { // numbered, so that a message can tell two apart
		s.Name = "<unnamed " + strconv.Itoa(1+len(p.inputs)+len(p.libs)) + ">"
	}
	return s
}

// Verify reports whether the program would compile. It finds out by compiling, which costs
// little more than verifying and makes the [Program.Compile] that usually follows free.
func (p *Program) Verify(options []string) Result {
	b := p.build(options)
	p.log = b.log
	if b.result == Compilation {
		return InvalidIR
	}
	return b.result
}

// Compile links the modules and makes PTX of them.
func (p *Program) Compile(options []string) Result {
	b := p.build(options)
	p.ptx, p.log = b.ptx, b.log
	return b.result
}

// PTX returns what the latest [Program.Compile] made. The caller must not change it.
func (p *Program) PTX() []byte { return p.ptx }

// Log returns the messages of the latest [Program.Verify] or [Program.Compile].
func (p *Program) Log() string { return p.log }

func (p *Program) build(options []string) *build {
	if p.built == nil || !slices.Equal(p.built.options, options) {
		p.built = p.compile(options)
		p.built.options = slices.Clone(options)
	}
	return p.built
}

func (p *Program) compile(options []string) *build {
	if len(p.inputs) == 0 {
		return &build{result: NoModuleInProgram}
	}
	opts, err := parseOptions(options)
	if err != nil {
		return &build{result: InvalidOption, log: "error: " + err.Error()}
	}
	opts.Libs, opts.PTX = p.libs, p.library.PTX
	if opts.Jobs == 0 && p.isSmall() {
		opts.Jobs = 1
	}
	result, err := llptx.Compile(context.Background(), opts, p.inputs...)
	if err != nil {
		return &build{result: Compilation, log: err.Error()}
	}
	return &build{ptx: result.Output, log: result.Warnings.Error()}
}

// isSmall reports whether the program is compiled so soon that waking other threads would not pay.
func (p *Program) isSmall() bool {
	const limit = 256 << 10
	size := 0
	for _, input := range p.inputs {
		size += len(input.Data)
	}
	return size < limit
}
