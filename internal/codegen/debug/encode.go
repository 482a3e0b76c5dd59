package debug

import (
	"encoding/binary"
	"strconv"
)

// layout gives entries their offsets, and one abbreviation to those of the same shape.
type layout struct {
	size          int
	numbers       map[string]int
	abbreviations []byte
}

func (l *layout) place(e *entry) {
	shape := append(binary.AppendUvarint(nil, uint64(e.tag)), byte(min(len(e.children), 1)))
	e.offset = l.size
	for i := range e.fields {
		f := &e.fields[i]
		shape = append(binary.AppendUvarint(shape, uint64(f.attribute)), byte(f.form))
		l.size += len(f.head) + len(f.tail)
		if f.symbol != "" {
			l.size += f.symbolSize()
		} else if f.target != nil {
			l.size += 4
		}
	}
	if e.abbreviation = l.numbers[string(shape)]; e.abbreviation == 0 {
		e.abbreviation = len(l.numbers) + 1
		l.numbers[string(shape)] = e.abbreviation
		l.abbreviations = append(append(binary.AppendUvarint(l.abbreviations, uint64(e.abbreviation)), shape...), 0, 0)
	}
	l.size += len(binary.AppendUvarint(shape[:0], uint64(e.abbreviation)))
	for _, child := range e.children {
		l.place(child)
	}
	l.size += min(len(e.children), 1) // a zero ends them
}

// appendDWARF appends the sections that hold a compile unit.
func appendDWARF(dst []byte, root *entry) []byte {
	const headerSize, lengthSize, version, addressSize = 11, 4, 2, 8
	l := layout{size: headerSize, numbers: make(map[string]int)}
	l.place(root)
	s := openSection(dst, ".debug_abbrev")
	s.bytes(append(l.abbreviations, 0))

	s = openSection(s.close(), ".debug_info")
	s.word(4, strconv.Itoa(l.size-lengthSize))
	s.bytes([]byte{version, 0})
	s.word(4, ".debug_abbrev")
	s.bytes([]byte{addressSize})
	s.entry(root)
	return s.close()
}

// section is a .section directive that is being written.
type section struct {
	text   []byte
	onLine int // bytes
}

func openSection(dst []byte, name string) *section {
	return &section{text: append(append(append(dst, "\n.section "...), name...), "\n{\n"...)}
}

func (s *section) close() []byte {
	s.endLine()
	return append(s.text, "}\n"...)
}

func (s *section) endLine() {
	if s.onLine > 0 {
		s.text, s.onLine = append(s.text, '\n'), 0
	}
}

func (s *section) bytes(data []byte) {
	const perLine = 40
	for _, b := range data {
		if s.onLine == 0 {
			s.text = append(s.text, ".b8 "...)
		} else {
			s.text = append(s.text, ',')
		}
		s.text = strconv.AppendUint(s.text, uint64(b), 10)
		if s.onLine++; s.onLine == perLine {
			s.endLine()
		}
	}
}

func (s *section) word(size int, value string) {
	s.endLine()
	s.text = append(strconv.AppendInt(append(s.text, ".b"...), int64(8*size), 10), ' ')
	s.text = append(append(s.text, value...), '\n')
}

func (s *section) entry(e *entry) {
	s.endLine()
	s.bytes(binary.AppendUvarint(nil, uint64(e.abbreviation)))
	for i := range e.fields {
		f := &e.fields[i]
		s.bytes(f.head)
		if f.symbol != "" {
			s.word(f.symbolSize(), f.symbol)
		} else if f.target != nil {
			s.word(4, strconv.Itoa(f.target.offset))
		}
		s.bytes(f.tail)
	}
	for _, child := range e.children {
		s.entry(child)
	}
	if len(e.children) > 0 {
		s.bytes([]byte{0})
	}
}
