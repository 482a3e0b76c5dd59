package link

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// libdevicePrefix starts the name of every function of libdevice.
const libdevicePrefix = "__nv_"

// isSymbol reports whether g means the same as other modules' globals of its name.
// Intrinsics are left out, because each module's may be of another version until its
// bodies have been upgraded.
func isSymbol(g *ir.Global) bool {
	return g.Linkage < ir.Appending && g.Name() != "" && g.Intrinsic() == ir.NotIntrinsic
}

// strength orders the globals of one name; the strongest is the one that the name means.
type strength uint8

const (
	declared  strength = iota
	copied             // available_externally
	onDemand           // linkonce
	tentative          // common
	weak
	strong
)

func strengthOf(g *ir.Global) strength {
	if g.IsDeclaration() {
		return declared
	}
	switch g.Linkage {
	case ir.AvailableExternally:
		return copied
	case ir.LinkOnce, ir.LinkOnceODR:
		return onDemand
	case ir.Common:
		return tentative
	case ir.Weak, ir.WeakODR:
		return weak
	}
	return strong
}

// resolveInputs redirects each symbol of the inputs to the strongest of its name.
func (l *linker) resolveInputs() {
	if len(l.inputs) == 1 {
		return
	}
	l.chooseComdats()
	l.symbols = make(map[string]*ir.Global)
	for _, u := range l.inputs {
		for _, g := range u.module.Globals() {
			if !isSymbol(g) {
				continue
			}
			if l.beaten[g.Comdat] {
				g.Body, g.Source, g.Init, g.Comdat, g.Linkage = nil, nil, ir.NoValue, nil, ir.External
			}
			if held := l.symbols[g.Name()]; held == nil {
				l.symbols[g.Name()] = g
			} else if l.displaces(g, held) {
				l.bind(held, g)
				l.symbols[g.Name()] = g
			} else {
				l.bind(g, held)
			}
		}
	}
}

// displaces reports whether g is chosen over an earlier global of its name.
func (l *linker) displaces(g, held *ir.Global) bool {
	have, offered := strengthOf(held), strengthOf(g)
	switch {
	case have == strong && offered == strong:
		l.diags.Errorf(g.Pos, "@%s is defined twice: in %s and in %s", g.Name(), l.unitOf(held).Name, l.unitOf(g).Name).
			Help("remove one definition, or make it internal, weak or linkonce_odr")
	case have == tentative && offered == tentative:
		return l.ir.SizeOf(g.ValueType) > l.ir.SizeOf(held.ValueType)
	}
	return offered > have
}

// bind makes g mean winner, which takes on what the users of g rely on.
func (l *linker) bind(g, winner *ir.Global) {
	here, there := l.unitOf(g).Name, l.unitOf(winner).Name
	isCode := func(g *ir.Global) bool { return l.ir.Kind(g.ValueType) == ir.FuncKind }
	switch {
	case isCode(g) && !isCode(winner):
		l.diags.Errorf(g.Pos, "@%s is a function in %s, but a variable in %s", g.Name(), here, there).Help("rename one of them")
		return
	case !isCode(g) && isCode(winner):
		l.diags.Errorf(g.Pos, "@%s is a variable in %s, but a function in %s", g.Name(), here, there).Help("rename one of them")
		return
	case g.Space() != winner.Space():
		l.diags.Errorf(g.Pos, "@%s is in address space %d in %s, but in address space %d in %s",
			g.Name(), g.Space(), here, winner.Space(), there).Help("declare it as it is defined")
		return
	case isCode(g) && !l.sameSignature(g.ValueType, winner.ValueType):
		l.diags.Warnf(g.Pos, "@%s has the type %s in %s, but %s in %s",
			g.Name(), l.ir.TypeString(g.ValueType), here, l.ir.TypeString(winner.ValueType), there).
			Help("declare it as it is defined")
	}
	if winner.Kind == ir.Variable && g.Align > max(winner.Align, l.ir.AlignOf(winner.ValueType)) {
		winner.Align = g.Align
	}
	if winner.Linkage == ir.ExternWeak {
		winner.Linkage = g.Linkage
	}
	if g.Visibility == ir.Hidden || winner.Visibility == ir.DefaultVisibility {
		winner.Visibility = g.Visibility
	}
	if g.UnnamedAddr == ir.NamedAddr || winner.UnnamedAddr == ir.GlobalUnnamedAddr {
		winner.UnnamedAddr = g.UnnamedAddr
	}
	g.Redirect(winner)
}

// sameSignature reports whether two function types agree, the names of structs aside.
func (l *linker) sameSignature(a, b ir.Type) bool {
	c := l.ir
	if a == b {
		return true
	}
	same := func(x, y ir.Type) bool {
		return x == y || c.IsAggregate(x) && c.IsAggregate(y) && c.SizeOf(x) == c.SizeOf(y)
	}
	return same(c.Result(a), c.Result(b)) && c.IsVariadic(a) == c.IsVariadic(b) &&
		slices.EqualFunc(c.ParamTypes(a), c.ParamTypes(b), same)
}

// resolve returns the global that g means, which may come from a library.
func (l *linker) resolve(g *ir.Global) *ir.Global {
	if !isSymbol(g) || strengthOf(g) > copied && (len(l.libraries) == 0 || l.unitOf(g).Role == Input) {
		return g
	}
	winner := l.definition(g.Name())
	if winner == nil && !g.IsDeclaration() {
		return g
	}
	if winner == nil {
		winner = l.inputSymbol(g.Name())
	}
	if winner == nil || winner == g {
		return g
	}
	l.bind(g, winner)
	return winner
}

// inputSymbol returns the inputs' strongest global of a name, or nil.
func (l *linker) inputSymbol(name string) *ir.Global {
	if l.symbols != nil {
		return l.symbols[name]
	}
	if g := l.inputs[0].module.Lookup(name); g != nil && isSymbol(g) {
		return g
	}
	return nil
}

// definition returns what the inputs define under a name, or else the first library does, or nil.
func (l *linker) definition(name string) *ir.Global {
	if g := l.inputSymbol(name); g != nil && strengthOf(g) > copied {
		return g
	}
	for _, u := range l.libraries {
		if u.Role == DefaultLibrary && (l.amdgpu || !strings.HasPrefix(name, libdevicePrefix)) {
			continue
		}
		if g := l.definedIn(u, name); g != nil && isSymbol(g) {
			return g
		}
	}
	return nil
}

// definedIn opens a unit and returns its definition of a name, or nil.
func (l *linker) definedIn(u *unit, name string) *ir.Global {
	if l.open(u) != nil {
		if g := l.lookup(u, name); g != nil && strengthOf(g) > copied {
			return g
		}
	}
	return nil
}

// reportUndefined reports the symbols that are used and that nothing will define.
func (l *linker) reportUndefined() {
	if !l.Internalize && (!l.Final || l.KeepUnused) {
		return
	}
	for _, u := range l.taken() {
		for _, g := range u.module.Globals() {
			if user := l.live[g]; user != nil && g.IsDeclaration() && isSymbol(g) && !l.isProvided(g) {
				l.reportMissing(g, user)
			}
		}
	}
}

func (l *linker) reportMissing(g, user *ir.Global) {
	const message = "undefined symbol @%s, used by @%s in %s"
	report, help := l.diags.Errorf, "add the module that defines it, as an input or with --lib"
	if strings.HasPrefix(g.Name(), libdevicePrefix) && !l.hasLibrary() {
		help = libdeviceHelp
	} else if !l.Internalize {
		return // a later link may define it
	}
	if !l.Internalize {
		report = l.diags.Warnf
	}
	report(firstUse(user, g), message, g.Name(), user.Name(), l.unitOf(user).Name).Help("%s", help)
}

func (l *linker) hasLibrary() bool {
	return slices.ContainsFunc(l.libraries, func(u *unit) bool { return u.module != nil })
}

// isProvided reports whether a declaration needs no definition in a whole program.
func (l *linker) isProvided(g *ir.Global) bool {
	if g.Linkage == ir.ExternWeak || g.Kind == ir.Variable && g.Space() == nvvm.Shared {
		return true
	}
	switch g.Name() {
	case reflectName, reflectNameOpenCL:
		return !l.amdgpu
	case "printf": // LLVM's back end lowers it
		return l.amdgpu
	case "rpc_fprintf", "stdout": // OpenMP's runtime reports misuse with them, in code that inlining removes
		return l.unitOf(g).Role == Library
	}
	return nvvm.IsSystemCall(g.Name()) && !l.amdgpu
}

// firstUse returns where user first names g.
func firstUse(user, g *ir.Global) diag.Pos {
	if f := user.Body; f != nil {
		for v := range f.Insts() {
			if slices.ContainsFunc(f.Args(v), func(arg ir.Value) bool { return f.Global(arg) == g }) {
				return f.Pos(v)
			}
		}
	}
	return user.Pos
}
