package irtext_test

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var mutations = flag.Int("mutations", 5000, "how many texts TestMutatedTokens tries")

// token matches a token with the blanks before it.
var token = regexp.MustCompile(`\s*(ptr addrspace\(\d+\)|<\d+ x \w+>|\[\d+ x \w+\]|[%@!#$]?("[^"]*"|[\w.+-]+)|\S)`)

// sortOf puts tokens that can often stand in for each other into one group.
func sortOf(token string) string {
	switch token = strings.TrimSpace(token); {
	case typeToken.MatchString(token):
		return "type"
	case strings.ContainsAny(token[:1], "-0123456789") || slices.Contains([]string{"null", "undef", "poison", "zeroinitializer", "true"}, token):
		return "constant"
	case 'a' <= token[0] && token[0] <= 'z':
		return "keyword"
	}
	return token[:1]
}

var typeToken = regexp.MustCompile(`^(i\d+|ptr.*\)|ptr|float|double|half|bfloat|fp128|void|token|metadata|[<\[]\d.*)$`)

// TestMutatedTokens gets further than the fuzzer's changes to bytes do, since most of its texts parse.
func TestMutatedTokens(t *testing.T) {
	var texts [][]string
	groups := map[string][]string{"type": {" {}", " [0 x i8]", " <1 x ptr>", " i65", " label"}, "constant": {" 4294967296", " -1"}}
	for _, sample := range samples(t) {
		for _, text := range append(definition.FindAll(sample.Data, -1), sample.Data) {
			if _, err := load(text, false); err == nil && len(text) > 0 {
				texts = append(texts, token.FindAllString(string(text), -1))
			}
		}
		for _, tok := range token.FindAllString(string(sample.Data), -1) {
			if sort, tok := sortOf(tok), " "+strings.TrimSpace(tok); !slices.Contains(groups[sort], tok) {
				groups[sort] = append(groups[sort], tok)
			}
		}
	}
	random, valid := rand.New(rand.NewPCG(1, 2)), 0
	for range *mutations {
		tokens := slices.Clone(texts[random.IntN(len(texts))])
		at := random.IntN(len(tokens))
		old, group := strings.TrimSpace(tokens[at]), groups[sortOf(tokens[at])]
		with, everywhere := group[random.IntN(len(group))], random.IntN(2) == 0
		for i := range tokens {
			if i == at || everywhere && strings.TrimSpace(tokens[i]) == old {
				tokens[i] = with
			}
		}
		if checkPrintsBack(t, []byte(strings.Join(tokens, "")), false) != nil {
			valid++
		}
	}
	if valid < *mutations/10 {
		t.Errorf("only %d of %d texts are valid, so the later stages are hardly tested", valid, *mutations)
	}
}
