package ptx

import (
	"strings"

	"github.com/llptx/llptx/device"
)

// maxNesting bounds the depth of scopes, expressions and initialisers.
const maxNesting = 200

type parser struct {
	lexer
	module Module
	depth  int
}

// Parse reads a PTX module. The error, if any, is an *Error.
func Parse(text []byte) (m *Module, err error) {
	defer Recover(&err)
	// Text meant for the driver may end in NULs.
	src := strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), "\x00")
	p := &parser{lexer: lexer{src: src, line: 1}, module: Module{AddressSize: 32}}
	p.next()
	p.expect(".version")
	p.take(number, "a version")
	for p.kind != endOfFile {
		p.topLevel()
	}
	return &p.module, nil
}

// Recover, when deferred, turns a panic with an *Error into a returned error.
func Recover(err *error) {
	switch e := recover().(type) {
	case nil:
	case *Error:
		*err = e
	default:
		panic(e)
	}
}

func (p *parser) enter() {
	if p.depth++; p.depth > maxNesting {
		p.fail("nested more than %d deep", maxNesting)
	}
}

func (p *parser) leave() { p.depth-- }

// commaList calls item for each element of a list that is not empty.
func (p *parser) commaList(item func()) {
	for item(); p.accept(","); {
		item()
	}
}

// listUntil calls item for each element of a list that ends with closer.
func (p *parser) listUntil(closer string, item func()) {
	if p.text != closer {
		p.commaList(item)
	}
	p.expect(closer)
}

func (p *parser) topLevel() {
	switch {
	case p.annotation(), p.accept(";"):
	case p.accept(".address_size"):
		p.module.AddressSize = int(p.count(64))
	case p.accept(".section"):
		p.skipPast("}")
	case p.accept(".alias"):
		name := p.name()
		p.expect(",")
		p.module.Aliases = append(p.module.Aliases, Alias{name, p.name()})
		p.expect(";")
	default:
		extern := p.linkage()
		if p.text == ".entry" || p.text == ".func" {
			p.module.Funcs = append(p.module.Funcs, p.function())
		} else {
			p.module.Vars = append(p.module.Vars, p.declarations(extern)...)
		}
	}
}

// linkage consumes a linking directive and reports whether it was .extern.
func (p *parser) linkage() bool {
	switch p.text {
	case ".extern", ".visible", ".weak", ".common":
		return p.next() == ".extern"
	}
	return false
}

// annotation consumes a directive that has no bearing on execution.
func (p *parser) annotation() bool {
	switch {
	case p.accept(".pragma"):
		p.skipPast(";")
	case p.accept(".target"):
		p.commaList(func() { p.name() })
	case p.accept(".file"):
		p.take(number, "a file number")
		p.take(quoted, "a file name")
		for p.kind == quoted || p.kind == number || p.text == "," {
			p.next()
		}
	case p.accept(".loc"):
		p.location()
		for p.accept(",") {
			if p.name() == "inlined_at" {
				p.location()
			} else {
				p.expression() // function_name LABEL+OFFSET
			}
		}
	default:
		return false
	}
	return true
}

func (p *parser) location() {
	for range 3 {
		p.take(number, "a file, a line and a column")
	}
}

func (p *parser) function() *Func {
	f := &Func{Line: p.line, Entry: p.next() == ".entry"}
	p.attribute()
	f.Results = p.parameters()
	f.Name = p.name()
	f.Params = p.parameters()
	for p.kind == directive {
		p.tuning(&f.limits)
	}
	if f.Defined = p.text == "{"; f.Defined {
		p.block(f)
	} else {
		p.accept(";")
	}
	return f
}

func (p *parser) parameters() (params []*Variable) {
	if p.accept("(") {
		p.listUntil(")", func() {
			v := p.declarator(p.specifiers())
			if v.Space != Param && v.Space != Reg || v.Range > 0 {
				p.fail("the parameter %s must be one .param or .reg", v.Name)
			}
			params = append(params, v)
		})
	}
	return params
}

// tuning reads a directive between a function's parameters and its body.
func (p *parser) tuning(k *device.Kernel) {
	if p.annotation() {
		return
	}
	switch name := p.next(); name {
	case ".maxntid":
		k.MaxBlock = p.dim()
	case ".reqntid":
		k.RequiredBlock = p.dim()
	case ".reqnctapercluster":
		k.RequiredCluster = p.dim()
	case ".maxclusterrank":
		k.MaxClusterSize = p.dim().X
	case ".explicitcluster":
		k.NeedsCluster = true
	case ".maxnreg", ".minnctapersm", ".maxnctapersm", ".abi_preserve", ".abi_preserve_control":
		p.dim()
	case ".noreturn":
	default:
		p.fail("the function directive %s is not supported", name)
	}
}

func (p *parser) dim() device.Dim {
	var d [3]uint32
	for i := range d {
		d[i] = uint32(p.count(1<<32 - 1))
		if !p.accept(",") {
			break
		}
	}
	return device.Dim{X: d[0], Y: d[1], Z: d[2]}
}

func (p *parser) block(f *Func) {
	p.enter()
	defer p.leave()
	f.Body = append(f.Body, Stmt{Kind: Open, Line: p.line})
	for p.next(); p.text != "}"; {
		switch {
		case p.text == "{":
			p.block(f)
		case p.annotation(), p.accept(";"):
		case p.kind == directive:
			for _, v := range p.declarations(p.linkage()) {
				f.Body = append(f.Body, Stmt{Kind: Declaration, Line: v.Line, Var: v})
			}
		default:
			f.Body = append(f.Body, p.statement())
		}
	}
	f.Body = append(f.Body, Stmt{Kind: Close, Line: p.line})
	p.next()
}

func (p *parser) statement() Stmt {
	s := Stmt{Line: p.line}
	if p.accept("@") {
		s.Negated = p.accept("!")
		s.Guard = p.name()
	}
	s.Name = p.take(word, "an instruction")
	if s.Guard == "" && p.accept(":") {
		s.Kind = Label
		if p.accept(".callprototype") || p.accept(".calltargets") {
			p.skipPast(";") // a call is checked against the function that it reaches
		} else if p.accept(".branchtargets") {
			s.Kind, s.Operands = BranchTargets, p.operands(";")
		}
		return s
	}
	if p.kind == directive {
		name := []string{s.Name}
		for p.kind == directive {
			name = append(name, p.next())
		}
		s.Name = strings.Join(name, "")
	}
	s.Operands = p.operands(";")
	return s
}
