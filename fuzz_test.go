package llptx_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/internal/irtest"
)

var (
	seedFolders = flag.String("seeds", "", "further `folders` of IR to mutate, separated by commas")
	ptxas       = flag.String("ptxas", "", "the `path` of ptxas, which must then accept each output that has a new kind of line")
	mutateFor   = flag.Duration("mutate", 0, "how long TestMutatedModules runs, from a random seed")
)

// The limits on compiling one small module.
const (
	maxSeedSize = 24 << 10
	maxTime     = time.Minute
	maxHeap     = 3 << 30
)

// seedTexts returns small valid modules, and a mutator that knows their tokens.
func seedTexts(t testing.TB) (texts []irtest.Text, mutator *irtest.Mutator) {
	folders := []string{"testdata"}
	if *seedFolders != "" {
		folders = append(folders, strings.Split(*seedFolders, ",")...)
	}
	for _, sample := range irtest.Samples(t, folders...) {
		for _, piece := range irtest.Pieces(string(sample.Data)) {
			if len(piece) <= maxSeedSize && isValid(piece) {
				texts = append(texts, irtest.NewText(piece))
			}
		}
	}
	return texts, irtest.NewMutator(texts)
}

func isValid(text string) bool {
	_, err := llptx.Verify(context.Background(), llptx.Options{Jobs: 1}, llptx.Source{Data: []byte(text)})
	return err == nil || strings.Contains(err.Error(), "internal fault") // the compile will report it
}

// mutant makes a few changes to a text, and keeps those that leave it valid.
func mutant(text irtest.Text, mutator *irtest.Mutator, random *rand.Rand) irtest.Text {
	for range 2 + random.IntN(24) {
		if changed := mutator.Mutate(text, random); isValid(changed.String()) {
			text = changed
		}
	}
	return text
}

// A checker compiles modules, and reports each kind of fault once.
type checker struct {
	faults, lines map[string]bool
	// compiled counts the compiles that gave PTX, and assembled those that went on to ptxas.
	compiles, compiled, assembled int
}

func newChecker() *checker { return &checker{faults: map[string]bool{}, lines: map[string]bool{}} }

// check compiles a module in each way, for some GPU. Only a refusal or PTX may come of it.
func (c *checker) check(t *testing.T, text string, random *rand.Rand) {
	cpus := []string{"sm_50", "sm_60", "sm_70", "sm_75", "sm_80", "sm_90", "sm_90a", "sm_100a", "sm_120"}
	cpu, choice := cpus[random.IntN(len(cpus))], random.Uint32()
	for _, opts := range []llptx.Options{{Level: llptx.O0}, {BackendOnly: true}, {}} {
		opts.CPU, opts.Jobs, opts.VerifyEach, opts.AnyTriple = cpu, 1, true, true
		opts.FTZ, opts.FMA = choice&7 == 0, choice>>3&7 == 0
		if choice>>6&3 == 0 {
			opts.Pointers = llptx.ShortPointers
		}
		text := fmt.Sprintf("%s\n; %s %v, back end only %v, ftz %v, fma %v, pointers %d\n", text, cpu, opts.Level, opts.BackendOnly, opts.FTZ, opts.FMA, opts.Pointers)
		stop := watch(t, text)
		result, err := llptx.Compile(context.Background(), opts, llptx.Source{Name: "in.ll", Data: []byte(text)})
		stop()
		c.compiles++
		if err != nil {
			c.report(t, internalFault.FindString(err.Error()), text, err.Error())
			continue
		}
		c.compiled++
		if *ptxas != "" && !inlineAsm.MatchString(text) && c.hasNewLine(string(result.Output)) {
			c.assemble(t, text, cpu, result.Output)
		}
	}
}

var (
	internalFault = regexp.MustCompile(`internal fault.*`)
	inlineAsm     = regexp.MustCompile(`\basm\b`)
	// particulars matches the names and numbers in which lines or messages of one kind differ.
	particulars = regexp.MustCompile(`[ \[(]-?[\w$]+|[a-z+-]\d+[,;\]})]|'[^']*'`)
)

func (c *checker) hasNewLine(ptx string) (found bool) {
	for line := range strings.Lines(ptx) {
		kind := particulars.ReplaceAllStringFunc(line, func(s string) string {
			if s = strings.TrimLeft(s, " [("); s[0] != '-' && s[0] > '9' {
				return s[:min(len(s), 1)]
			}
			return fmt.Sprint(len(s) / 5) // a number may be too large
		})
		if !c.lines[kind] && !strings.HasSuffix(line, ":\n") {
			c.lines[kind], found = true, true
		}
	}
	return found
}

func (c *checker) assemble(t *testing.T, text, cpu string, ptx []byte) {
	ctx, cancel := context.WithTimeout(t.Context(), maxTime/4)
	defer cancel()
	c.assembled++
	command := exec.CommandContext(ctx, *ptxas, "-arch", cpu, "-c", "-O0", "-w", "-o", os.DevNull, "-")
	command.Stdin = strings.NewReader(string(ptx))
	if output, err := command.CombinedOutput(); err != nil && ctx.Err() == nil {
		first, _, _ := strings.Cut(string(output), "\n")
		c.report(t, "ptxas: "+regexp.MustCompile(`line \d+|\d\d\d+`).ReplaceAllString(first, ""), text, fmt.Sprintf("ptxas: %v\n%s", err, output))
	}
}

// report fails the test, unless kind is empty or has been reported.
func (c *checker) report(t *testing.T, kind, text, message string) {
	if kind != "" && !c.faults[kind] {
		c.faults[kind] = true
		t.Errorf("%s: %.600s", save(t, fmt.Sprintf("fault%d.ll", len(c.faults)), text), message)
	}
}

// save writes a file, which go test keeps if it is given -artifacts.
func save(t *testing.T, name, text string) (path string) {
	path = filepath.Join(t.ArtifactDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Error(err)
	}
	return path
}

// watch ends the process, and shows where it was, if it passes the limits before stop is called.
func watch(t *testing.T, text string) (stop func()) {
	ctx, stop := context.WithTimeout(context.Background(), maxTime)
	go func() {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for tick := time.Tick(50 * time.Millisecond); ctx.Err() == nil && (heap[0].Value.Kind() == metrics.KindBad || heap[0].Value.Uint64() < maxHeap); {
			<-tick
			metrics.Read(heap)
		}
		if ctx.Err() != context.Canceled {
			debug.SetTraceback("all")
			panic(save(t, "runaway.ll", text) + " takes too much time or memory")
		}
	}()
	return stop
}

// FuzzCompile lets coverage choose the seeds that are mutated further.
func FuzzCompile(f *testing.F) {
	texts, mutator := seedTexts(f)
	for i := 0; i < len(texts); i += 1 + len(texts)/50 {
		f.Add(uint32(i), uint64(i))
	}
	c := newChecker()
	f.Fuzz(func(t *testing.T, which uint32, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		clear(c.faults) // an input must fail each time that it is run
		c.check(t, mutant(texts[int(which)%len(texts)], mutator, random).String(), random)
	})
}

// TestMutatedModules is [FuzzCompile] without the cost of coverage. Mutants are mutated in turn, and
// it goes on after a fault.
func TestMutatedModules(t *testing.T) {
	const quickRun = 200
	texts, mutator := seedTexts(t)
	random, c, modules := rand.New(rand.NewPCG(1, 2)), newChecker(), 0
	if *mutateFor > 0 {
		random = rand.New(rand.NewPCG(rand.Uint64(), 0))
	}
	for start := time.Now(); modules < quickRun || time.Since(start) < *mutateFor; {
		text := texts[random.IntN(len(texts))]
		for range 4 {
			changed, before := mutant(text, mutator, random), c.compiled
			if c.check(t, changed.String(), random); c.compiled > before {
				text = changed // what is refused would stay so
			}
			modules++
		}
	}
	t.Logf("%d seeds, %d mutants, %d compiles, of which %d gave PTX and %d were assembled", len(texts), modules, c.compiles, c.compiled, c.assembled)
	if c.compiled < c.compiles/2 {
		t.Errorf("only %d of %d compiles gave PTX, so the later stages are hardly tested", c.compiled, c.compiles)
	}
}
