package irtest

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// Mutator changes IR text a token or a line at a time. That gets further than a fuzzer's changes
// to bytes do, since many of the results are valid.
type Mutator struct {
	// words holds the tokens of the samples, by the place that they were seen in.
	words map[place][]string
	// instructions holds their instructions, by the type of the result.
	instructions map[string][]Text
}

// A place is a sort of token, and what tells which others of that sort could stand there.
type place struct {
	sort    sort
	context string
}

type sort uint8

const (
	punctuation sort = iota
	keyword
	typeName
	constant
	local
	name // of a global, an attribute group or metadata
)

// A word is a token, the blanks before it, and its place.
type word struct {
	blanks, text string
	place
}

var (
	token     = regexp.MustCompile(`(\s*)(;.*|ptr addrspace\(\d+\)|<\d+ x (?:ptr addrspace\(\d+\)|\w+)>|\[\d+ x \w+\]|[%@!#$]?(?:"[^"]*"|[\w.$+-]+)|\S)`)
	typeToken = regexp.MustCompile(`^(i\d+|ptr.*\)|ptr|float|double|half|bfloat|fp128|void|token|label|metadata|[<\[]\d.*)$`)
	literal   = regexp.MustCompile(`^(-?\d.*|null|undef|poison|zeroinitializer|true|false)$`)
)

// The rare tokens that samples are unlikely to hold.
var (
	oddTypes = strings.Split("{},[0 x i8],[3 x i24],[70 x i32],i1,i2,i7,i8,i16,i24,i33,i64,i65,i128,i200,half,bfloat,float,double,fp128,"+
		"<1 x i1>,<3 x i1>,<1 x i32>,<2 x i8>,<4 x i8>,<2 x i16>,<5 x i16>,<3 x i5>,<2 x i128>,<2 x half>,<3 x bfloat>,<2 x float>,<1 x ptr>,<2 x ptr>,"+
		"ptr,ptr addrspace(1),ptr addrspace(3),ptr addrspace(4),ptr addrspace(5),ptr addrspace(6),ptr addrspace(7),ptr addrspace(101),ptr addrspace(9)", ",")
	oddConstants = strings.Fields("undef poison zeroinitializer 0 1 -1 2 3 16 31 32 63 64 128 255 256 65536 2147483647 -2147483648 4294967296 " +
		"9223372036854775807 -9223372036854775808 -0.0 0x7FF0000000000000 0x7FF8000000000000")
)

// NewMutator returns a mutator that draws tokens from the samples.
func NewMutator(samples []Text) *Mutator {
	m := &Mutator{words: map[place][]string{}, instructions: map[string][]Text{}}
	seen, seenInstructions := map[word]bool{}, map[string]bool{}
	for _, sample := range samples {
		m.learnInstructions(sample, seenInstructions)
		for _, w := range sample {
			if w.blanks = ""; !seen[w] && w.sort != local && w.sort != name {
				seen[w], m.words[w.place] = true, append(m.words[w.place], w.text)
			}
		}
	}
	return m
}

// Text is a text that is ready to be changed many times.
type Text []word

// NewText splits a text into tokens, and drops its comments.
func NewText(text string) (words Text) {
	lastType, last := "", ""
	for _, match := range token.FindAllStringSubmatch(text, -1) {
		w := word{blanks: match[1], text: match[2]}
		if strings.Contains(w.blanks, "\n") {
			lastType, last = "", ""
		}
		switch first := w.text[0]; {
		case first == ';':
			continue
		case typeToken.MatchString(w.text):
			w.sort, lastType = typeName, w.text
		case literal.MatchString(w.text):
			w.place = place{constant, lastType}
		case first == '%':
			w.place = place{local, lastType}
		case 'a' <= first && first <= 'z':
			w.place = place{keyword, last}
		case len(w.text) > 1:
			w.place = place{name, w.text[:1]}
		}
		if w.sort == typeName && len(words) > 0 && words[len(words)-1].sort == keyword {
			words[len(words)-1].context += " " + strings.Trim(w.text, "0123456789")
		}
		if last = ""; w.sort <= keyword {
			last = w.text
		}
		words = append(words, w)
	}
	return words
}

func (t Text) String() string {
	var text strings.Builder
	for _, w := range t {
		text.WriteString(w.blanks)
		text.WriteString(w.text)
	}
	return text.String()
}

// Mutate returns a copy of a text with one change.
func (m *Mutator) Mutate(text Text, random *rand.Rand) Text {
	if len(text) == 0 {
		return nil
	}
	at := random.IntN(len(text))
	for text[at].sort == punctuation && random.IntN(100) > 0 {
		at = random.IntN(len(text))
	}
	if how := random.IntN(8); how == 0 {
		return changeLine(text, at, random)
	} else if how < 4 && (how == 1 || text[at].sort == local || text[at].sort == constant) {
		return m.graft(text, at, random)
	}
	old, with := text[at], m.standIn(text, at, random)
	everywhere := old.sort == typeName && random.IntN(8) > 0 || old.sort != local && random.IntN(4) == 0
	text = slices.Clone(text)
	for i := range text {
		if i == at || everywhere && text[i].text == old.text {
			text[i].text, text[i].blanks = with, text[i].blanks+" "
		}
	}
	return text
}

// standIn returns a token that might be valid in place of one of a text.
func (m *Mutator) standIn(text Text, at int, random *rand.Rand) string {
	old := text[at]
	choices, odd := m.words[old.place], random.IntN(2) == 0
	switch {
	case old.sort == keyword && random.IntN(6) == 0:
		return ""
	case old.sort == typeName && odd:
		choices = oddTypes
	case old.sort == constant && odd, old.sort == local && random.IntN(4) == 0:
		choices = oddConstants
	case old.sort == name, old.context == "label":
		choices = text.inPlace(old.place)
	case old.sort == local, old.sort == constant && random.IntN(3) == 0:
		choices = text[:at].localsNearEnd(old.context)
	}
	if len(choices) == 0 {
		return old.text
	}
	return choices[random.IntN(len(choices))]
}

func (t Text) inPlace(p place) (tokens []string) {
	for _, w := range t {
		if w.place == p {
			tokens = append(tokens, w.text)
		}
	}
	return tokens
}

// localsNearEnd returns the last values of a type that a text names, which are likely to be in scope after it.
func (t Text) localsNearEnd(typeName string) []string {
	const tokens, most = 400, 12
	near := t[max(len(t)-tokens, 0):].inPlace(place{local, typeName})
	return near[max(len(near)-most, 0):]
}

// lineAt returns the bounds of the line that holds a token.
func (t Text) lineAt(at int) (start, end int) {
	for start = at; start > 0 && !strings.Contains(t[start].blanks, "\n"); {
		start--
	}
	for end = at + 1; end < len(t) && !strings.Contains(t[end].blanks, "\n"); {
		end++
	}
	return start, end
}

// changeLine removes a line, copies it to a place nearby, or moves it there.
func changeLine(text Text, at int, random *rand.Rand) Text {
	const reach = 60 // tokens
	start, end := text.lineAt(at)
	line, how := text[start:end], random.IntN(3)
	if how < 2 {
		text = slices.Concat(text[:start], text[end:])
	}
	if how == 0 || len(text) == 0 {
		return text
	}
	to, _ := text.lineAt(min(max(start+random.IntN(2*reach)-reach, 0), len(text)-1))
	return slices.Concat(text[:to], line, text[to:])
}
