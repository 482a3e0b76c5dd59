package irtext_test

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/llptx/llptx/internal/irtest"
)

var mutations = flag.Int("mutations", 5000, "how many texts TestMutatedTokens tries")

func TestMutatedTokens(t *testing.T) {
	var all, texts []irtest.Text
	for _, sample := range samples(t) {
		all = append(all, irtest.NewText(string(sample.Data)))
		for _, piece := range irtest.Pieces(string(sample.Data)) {
			if _, err := load([]byte(piece), false); err == nil {
				texts = append(texts, irtest.NewText(piece))
			}
		}
	}
	mutator, random, valid := irtest.NewMutator(all), rand.New(rand.NewPCG(1, 2)), 0
	for range *mutations {
		text := mutator.Mutate(texts[random.IntN(len(texts))], random)
		if checkPrintsBack(t, []byte(text.String()), false) != nil {
			valid++
		}
	}
	if valid < *mutations/10 {
		t.Errorf("only %d of %d texts are valid, so the later stages are hardly tested", valid, *mutations)
	}
}
