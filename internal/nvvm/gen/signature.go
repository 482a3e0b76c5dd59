package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
)

// signature is the parsed Sig of a row.
type signature struct {
	results  []operandType
	operands []operand
}

// operand is a named argument, or a run of count equal ones from index first on.
type operand struct {
	name         string
	first, count int
	typ          operandType

	immediate, reads, writes, escapes bool
	values                            []uint64
}

// operandType is a scalar, or a vector if it has lanes.
type operandType struct {
	scalar string // i32, f16, ptr and so on
	lanes  int
	spaces []uint64 // of a pointer; empty for any
}

func parseSignature(text string, effects nvvm.Effects) (signature, error) {
	var sig signature
	results, args, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	for _, result := range splitList(results) {
		name, count := cutCount(result)
		typ, err := parseType(name)
		if err != nil {
			return sig, err
		}
		for range count {
			sig.results = append(sig.results, typ)
		}
	}
	next := 0
	for _, arg := range splitList(args) {
		op, err := parseOperand(arg, effects)
		if err != nil {
			return sig, err
		}
		op.first = next
		next += op.count
		sig.operands = append(sig.operands, op)
	}
	return sig, nil
}

func parseOperand(text string, effects nvvm.Effects) (op operand, err error) {
	words := strings.Fields(text)
	if len(words) < 2 {
		return op, fmt.Errorf("argument %q has no name", text)
	}
	if op.typ, err = parseType(words[0]); err != nil {
		return op, err
	}
	op.name, op.count = cutCount(words[1])
	if op.typ.scalar == "ptr" {
		op.reads, op.writes = effects.Has(nvvm.ReadsArgs|nvvm.ReadsMemory), effects.Has(nvvm.WritesArgs|nvvm.WritesMemory)
	}
	for _, word := range words[2:] {
		switch {
		case word == "imm":
			op.immediate = true
		case word == "read":
			op.writes = false
		case word == "write":
			op.reads = false
		case word == "escapes":
			op.escapes = true
		case word[0] == '=':
			if op.values, err = parseValues(word[1:]); err != nil {
				return op, err
			}
		default:
			return op, fmt.Errorf("argument %q has an unknown property", text)
		}
	}
	return op, nil
}

// scalarTypes gives the name in package ir of each scalar type.
var scalarTypes = map[string]string{
	"i1": "I1", "i8": "I8", "i16": "I16", "i32": "I32", "i64": "I64", "i128": "I128",
	"f16": "Half", "bf16": "BFloat", "f32": "Float", "f64": "Double", "ptr": "Ptr", "metadata": "Metadata",
}

var typePattern = regexp.MustCompile(`^(?:p([\d/]+)|(?:v(\d+))?(.*))$`)

func parseType(text string) (operandType, error) {
	m := typePattern.FindStringSubmatch(text)
	spaces, vector, scalar := m[1], m[2], m[3]
	if spaces != "" {
		values, err := parseValues(spaces)
		return operandType{scalar: "ptr", spaces: values}, err
	}
	if scalarTypes[scalar] == "" {
		return operandType{}, fmt.Errorf("unknown type %q", text)
	}
	lanes, _ := strconv.Atoi(vector) // 0 for a scalar
	return operandType{scalar: scalar, lanes: lanes}, nil
}

// parseValues reads a list (0/1/4), a range (0..3) or the multiples of a step in a range (24..256*8).
func parseValues(text string) ([]uint64, error) {
	var values []uint64
	if strings.Contains(text, "..") {
		bounds, step := cutCount(text)
		var low, high uint64
		_, err := fmt.Sscanf(bounds, "%d..%d", &low, &high)
		for v := low; v <= high; v += uint64(step) {
			values = append(values, v)
		}
		return values, err
	}
	for item := range strings.SplitSeq(text, "/") {
		v, err := strconv.ParseUint(item, 10, 64)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

// cutCount splits "x*3" into x and 3. Without a count, there is one.
func cutCount(text string) (string, int) {
	name, digits, _ := strings.Cut(text, "*")
	if count, err := strconv.Atoi(digits); err == nil {
		return name, count
	}
	return text, 1
}

func splitList(text string) []string {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	return strings.Split(text, ", ")
}

// registers returns how many registers hold a value of the type.
func (t operandType) registers() int {
	switch {
	case t.scalar == "i128":
		return 2
	case t.lanes == 0:
		return 1
	case t.lanes%4 == 0 && t.scalar == "i8":
		return t.lanes / 4
	case t.lanes%2 == 0 && strings.HasSuffix(t.scalar, "16"):
		return t.lanes / 2
	}
	return t.lanes
}

// hasLiterals reports whether PTX accepts a constant of the type in place of a register.
func (t operandType) hasLiterals() bool {
	switch t.scalar {
	case "i16", "i32", "i64", "f32", "f64":
		return t.lanes == 0
	}
	return false
}

func (s signature) find(name string) (operand, bool) {
	for _, op := range s.operands {
		if op.name == name {
			return op, true
		}
	}
	return operand{}, false
}
