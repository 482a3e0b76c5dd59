package link

import (
	"cmp"
	"slices"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/bitcode"
	"github.com/llptx/llptx/internal/irtext"
	"github.com/llptx/llptx/internal/upgrade"
	"github.com/llptx/llptx/internal/verify"
	"github.com/llptx/llptx/ir"
)

// Role says how much of a [Source] a link takes.
type Role uint8

// The roles.
const (
	// Input is part of the program: its external definitions are all kept.
	Input Role = iota
	// Library supplies what the inputs lack. What is taken from it becomes internal.
	Library
	// DefaultLibrary is a libdevice that the user did not name. It supplies only names
	// that start with __nv_, and its Open may return nil if there is none.
	DefaultLibrary
)

// Source is one module: Module if that is set, or else the text or bitcode in Data, or
// else what Open returns.
type Source struct {
	Name string
	Role Role
	Data []byte
	// Index, if set, is shared by the links that have this Data as a library.
	Index *bitcode.Index
	// Open is called at most once, and for a library only if it may be needed.
	Open func() ([]byte, error)
	// Module is changed by the link. All such modules must share one context.
	Module *ir.Module
}

// unit is a source and what the link has made of it.
type unit struct {
	Source
	module *ir.Module       // nil until it is opened, and if that fails
	lazy   *bitcode.Library // set if the module gains its globals as they are needed
	flags  []ir.MD          // its module flags, before any are merged into them
	opened bool

	isMoved        func(ir.Type) bool // nil if its data layout agrees with the one in use
	layoutCompared bool

	isBitcode bool
	used      bool // of a library: something has been taken from it
}

// open returns the module of a unit, ready for linking, or nil if it has errors or is missing.
func (l *linker) open(u *unit) *ir.Module {
	if u.opened {
		return u.module
	}
	u.opened = true
	failed := l.diags.Failed()
	m := l.read(u)
	if m == nil || l.diags.Failed() != failed || !l.checkTarget(u, m) {
		return nil
	}
	u.module, u.flags, l.units[m] = m, m.NamedNodes(flagsName), u
	l.markLibFuns(u)
	markManaged(m)
	return m
}

// read decodes, upgrades and verifies all of a unit but its bodies.
func (l *linker) read(u *unit) *ir.Module {
	m := u.Module
	if m == nil {
		m = l.decode(u)
	} else if m.Context != l.ir {
		l.diags.Errorf(diag.NoPos, "%s was built in another context than the other modules", u.Name).
			Help("make all the modules of one link from the same ir.Context")
		return nil
	} else if slices.ContainsFunc(m.Bodies(), func(f *ir.Func) bool { return f.NumValues() == 0 }) {
		l.diags.Errorf(diag.NoPos, "%s has been compiled already, which uses it up", cmp.Or(u.Name, "the module")).Help("build it again")
		return nil
	}
	if m != nil {
		upgrade.Module(m, l.diags)
		verify.Module(m, l.diags)
	}
	return m
}

func (l *linker) decode(u *unit) *ir.Module {
	data := u.Data
	if data == nil && u.Open != nil {
		var err error
		if data, err = u.Open(); err != nil {
			l.diags.Errorf(diag.NoPos, "%v", err)
		}
		if err != nil || data == nil && u.Role == DefaultLibrary {
			return nil
		}
	}
	file := l.diags.AddFile(u.Name, data)
	switch u.isBitcode = bitcode.Is(data); {
	case file == nil:
		return nil
	case !u.isBitcode:
		return irtext.Read(l.ir, file, l.diags, irtext.Options{KeepNames: l.KeepNames, AsWritten: l.asWritten})
	case u.Role == Input || l.KeepLibFuns:
		return bitcode.Read(l.ir, file, l.diags, bitcode.Options{KeepNames: l.KeepNames, AsWritten: l.asWritten})
	}
	if u.lazy = bitcode.ReadLibrary(l.ir, file, u.Index, l.diags, l.KeepNames); u.lazy == nil {
		return nil
	}
	return u.lazy.Module
}

// lookup returns the global of a name in an open unit, or nil.
func (l *linker) lookup(u *unit, name string) *ir.Global {
	if u.lazy != nil {
		u.lazy.Declare(name)
		if !l.admit(u) {
			return nil
		}
	}
	return u.module.Lookup(name)
}

// admit upgrades and verifies the globals that a lazy unit has gained. It reports whether the
// link is still free of errors.
func (l *linker) admit(u *unit) bool {
	if added := u.lazy.Added(); len(added) > 0 && !l.diags.Failed() {
		for _, g := range added {
			upgrade.Global(g)
		}
		verify.Globals(l.ir, added, l.diags)
	}
	return !l.diags.Failed()
}

// decodeLazyBodies decodes the bodies that add to their modules, and so cannot be decoded in parallel.
func (l *linker) decodeLazyBodies(bodies []body) {
	for _, b := range bodies {
		if u := l.unitOf(b.g); u.lazy != nil && (!b.g.Load() || !l.admit(u)) {
			return
		}
	}
}

// loadBody decodes, upgrades and verifies a function's body. It reports whether the link
// is still free of errors, and so whether the body may be relied on.
func (l *linker) loadBody(g *ir.Global) bool {
	if !g.Load() {
		return false
	}
	upgrade.Body(g.Body, l.asWritten)
	if verify.Body(g.Body, l.diags) {
		upgrade.Expressions(g.Body)
	}
	return !l.diags.Failed()
}

// unitOf returns the unit that a global came from. It holds until the modules are assembled.
func (l *linker) unitOf(g *ir.Global) *unit { return l.units[g.Module()] }

// taken returns the inputs, then the libraries that have supplied something.
func (l *linker) taken() []*unit {
	units := l.inputs[:len(l.inputs):len(l.inputs)]
	for _, u := range l.libraries {
		if u.used {
			units = append(units, u)
		}
	}
	return units
}
