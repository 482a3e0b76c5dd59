package ir

import (
	"math"
	"slices"

	"github.com/llptx/llptx/diag"
)

// MD is a piece of metadata: a string, a constant, a tuple or a debug-information node.
// Strings and constants are interned. Nodes are not: equal ones may have different handles.
type MD uint32

// NoMD is metadata's null.
const NoMD MD = 0

// MDField is one operand of a tuple or DIExpression, which has no Key, or one named
// field of a debug-information node. Enumerations and flags are held as numbers.
type MDField struct {
	Key    MDKey
	IsInt  bool // Int holds the field, not Ref
	Signed bool // Int is an int64
	Ref    MD
	Int    uint64
}

// MDNode is the content of a tuple or debug-information node. A field at its default may be absent.
type MDNode struct {
	Kind     MDKind
	Distinct bool
	Pos      diag.Pos
	Fields   []MDField
}

type mdNode struct {
	MDNode
	text  string
	value Value
}

// MDString returns a metadata string.
func (c *Context) MDString(s string) MD {
	k := append(append(make(key, 0, 128), byte(MDText)), s...)
	return MD(c.metadata.intern(k, func() mdNode { return mdNode{MDNode: MDNode{Kind: MDText}, text: s} }))
}

// MDConst returns a constant as metadata.
func (c *Context) MDConst(v Value) MD {
	k := append(make(key, 0, 8), byte(MDValue)).word(uint32(v))
	return MD(c.metadata.intern(k, func() mdNode { return mdNode{MDNode: MDNode{Kind: MDValue}, value: v} }))
}

// MDTuple returns a new tuple.
func (c *Context) MDTuple(operands ...MD) MD {
	fields := make([]MDField, len(operands))
	for i, operand := range operands {
		fields[i].Ref = operand
	}
	return c.NewMD(MDNode{Kind: MDTuple, Fields: fields})
}

// NewMD returns a new node, which keeps node.Fields.
func (c *Context) NewMD(node MDNode) MD {
	c.metadata.Lock()
	defer c.metadata.Unlock()
	return MD(c.metadata.add(mdNode{MDNode: node}))
}

// ReserveMD returns the first of n consecutive nodes for [Context.DefineMD] to fill in,
// so that nodes can refer to later ones and to themselves.
func (c *Context) ReserveMD(n int) MD {
	c.metadata.Lock()
	defer c.metadata.Unlock()
	return MD(c.metadata.extend(n))
}

// DefineMD sets the content of a node that no other goroutine is reading. It keeps node.Fields.
func (c *Context) DefineMD(md MD, node MDNode) {
	c.metadata.Lock()
	defer c.metadata.Unlock()
	c.metadata.at(uint32(md)).MDNode = node
}

// MDNode returns the content of md; for a string or constant, only its Kind. The caller
// must not change the fields.
func (c *Context) MDNode(md MD) MDNode { return c.metadata.at(uint32(md)).MDNode }

// MDKind returns what md is.
func (c *Context) MDKind(md MD) MDKind { return c.metadata.at(uint32(md)).Kind }

// MDText returns a metadata string, or "" for other metadata.
func (c *Context) MDText(md MD) string { return c.metadata.at(uint32(md)).text }

// MDValue returns the constant that md is, or NoValue.
func (c *Context) MDValue(md MD) Value {
	v := c.metadata.at(uint32(md)).value
	if g := c.Global(v); g != nil {
		return g.Addr() // it may have been redirected, even to another address space
	}
	return v
}

// MDOperand returns operand i of a tuple, or NoMD.
func (c *Context) MDOperand(md MD, i int) MD {
	if fields := c.MDNode(md).Fields; i < len(fields) {
		return fields[i].Ref
	}
	return NoMD
}

// MDField returns a named field of a debug-information node, or the zero field.
func (c *Context) MDField(md MD, key MDKey) MDField {
	for _, field := range c.MDNode(md).Fields {
		if field.Key == key {
			return field
		}
	}
	return MDField{}
}

// AttachKind is the name under which metadata is attached, as in "!range".
type AttachKind uint16

// The attachments that the compiler reads. [Context.AttachKind] numbers others.
const (
	AttachDebug AttachKind = iota // on globals; an instruction has Inst.Loc
	AttachTBAA
	AttachTBAAStruct
	AttachRange
	AttachLoop
	AttachAliasScope
	AttachNoAlias
	AttachInvariantLoad
	AttachNonTemporal
	AttachNonNull
	AttachNoUndef
	AttachAlign
	AttachProfile
	AttachFPMath
	AttachCallAlign
	AttachSourceLoc
	AttachAssignID
)

var attachKindNames = [...]string{
	"dbg", "tbaa", "tbaa.struct", "range", "llvm.loop", "alias.scope", "noalias", "invariant.load", "nontemporal",
	"nonnull", "noundef", "align", "prof", "fpmath", "callalign", "srcloc", "DIAssignID",
}

// AttachKind returns the kind of a name, or false if the context has too many.
func (c *Context) AttachKind(name string) (AttachKind, bool) {
	n, ok := c.attachKinds.number(name, math.MaxUint8)
	return AttachKind(n), ok
}

// AttachKindName returns the name of a kind, without the "!".
func (c *Context) AttachKindName(kind AttachKind) string { return c.attachKinds.name(int(kind)) }

// Attachment is metadata on an instruction or global.
type Attachment struct {
	Kind AttachKind
	Node MD
}

// Attachments is the metadata on one instruction or global.
type Attachments []Attachment

// Find returns the first node of a kind, or NoMD.
func (as Attachments) Find(kind AttachKind) MD {
	if i := slices.IndexFunc(as, func(a Attachment) bool { return a.Kind == kind }); i >= 0 {
		return as[i].Node
	}
	return NoMD
}
