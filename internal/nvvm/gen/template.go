package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// operandPattern matches an operand with what surrounds it: a comma, an opening
	// bracket or brace, the sigil, the name, an index, and a closing mark.
	operandPattern = regexp.MustCompile(`(, )?([\[{]?)([$#])([A-Za-z]+)(\d*)([\]}(]?)`)
	// vectorPattern matches a vector operand; the brace that opens a block has a space after it.
	vectorPattern = regexp.MustCompile(`\{[^ {}][^{}]*\}`)
)

// compileTemplate turns the PTX of a row into the escapes that package nvvm expands.
func compileTemplate(ptx string, sig signature) (compiled string, err error) {
	ptx = vectorPattern.ReplaceAllStringFunc(ptx, func(vector string) string {
		return strings.ReplaceAll(vector, "$", "#")
	})
	compiled = operandPattern.ReplaceAllStringFunc(ptx, func(text string) string {
		m := operandPattern.FindStringSubmatch(text)
		comma, opening, sigil, name, index, closing := m[1], m[2], m[3], m[4], m[5], m[6]
		if special, ok := sig.compileSpecial(name, index); ok {
			return comma + opening + special + closing
		}
		op, ok := sig.find(name)
		if !ok {
			err = fmt.Errorf("the signature has no %q", name)
			return text
		}
		if k, convErr := strconv.Atoi(index); convErr == nil {
			op.first, op.count = op.first+k, 1
		}
		switch {
		case op.count == 0 && opening == "":
			return closing
		case op.count == 0:
			return ""
		case closing == "(":
			return comma + opening + escape('?', op.first)
		case opening == "[" && closing == "]" && sigil == "$":
			return comma + escape('a', op.first)
		}
		return comma + opening + op.compile(sigil == "#") + closing
	})
	return compiled, err
}

// compileSpecial compiles the names that do not stand for an argument.
func (s signature) compileSpecial(name, index string) (string, bool) {
	switch name {
	case "result":
		if k, err := strconv.Atoi(index); err == nil {
			return escape('d', k, 1), true
		}
		count := 0
		for _, result := range s.results {
			count += result.registers()
		}
		return escape('d', 0, count), true
	case "space", "bits":
		i := slices.IndexFunc(s.operands, func(op operand) bool { return op.typ.scalar == "ptr" })
		if name == "space" {
			return escape('s', s.operands[i].first), true
		}
		return escape('w', s.operands[i].first), true
	}
	return "", false
}

func (op operand) compile(inRegister bool) string {
	switch {
	case op.immediate:
		return escape('i', op.first)
	case op.typ.registers() > 1:
		return escape('e', op.first, op.typ.registers())
	case inRegister || !op.typ.hasLiterals():
		return escape('r', op.first, op.count)
	}
	return escape('v', op.first, op.count)
}

func escape(op byte, numbers ...int) string {
	text := []byte{'$', op}
	for _, n := range numbers {
		text = append(text, byte('0'+n))
	}
	return string(text)
}
