package sim_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/llptx/llptx/device/sim"
	"github.com/llptx/llptx/internal/launch"
)

// header takes no line, so that a fault's line is that of the text after it.
const header = ".version 8.7 .target sm_90 .address_size 64 "

func TestInstructions(t *testing.T) {
	table, err := os.ReadFile("testdata/instructions.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		ptx, want := instructionKernel(words[0], words[1:len(words)-2], words[len(words)-1])
		got, err := runKernel(t, sim.Options{}, launch.Job{}, ptx, "u64[1]")
		if err != nil {
			t.Errorf("%s: %v", words, err)
		} else if bits := got.Args[0].Bits(0); bits != want {
			t.Errorf("%s: got %x", words, bits)
		}
	}
}

// instructionKernel returns a kernel that stores the result of one instruction.
func instructionKernel(opcode string, sources []string, result string) (ptx string, want uint64) {
	var body strings.Builder
	var operands []string
	for i, word := range append([]string{result}, sources...) {
		if immediate, ok := strings.CutPrefix(word, "#"); ok {
			operands = append(operands, immediate)
			continue
		}
		typ, bits := operand(word)
		operands = append(operands, fmt.Sprint("r", i))
		fmt.Fprintf(&body, ".reg .%s r%d; mov.%[1]s r%[2]d, %#x;\n", typ, i, bits^uint64(1-min(i, 1)))
	}
	typ, want := operand(result)
	store := fmt.Sprintf("st.global.%s [p], r0;", typ)
	if typ == "pred" {
		store = "@r0 st.global.b32 [p], 1;"
	}
	return fmt.Sprintf(".entry k(.param .u64 out) {\n%s%s %s;\n.reg .b64 p; ld.param.b64 p, [out]; %s }",
		&body, opcode, strings.Join(operands, ", "), store), want
}

func operand(word string) (typ string, bits uint64) {
	prefix, digits, found := strings.Cut(word, ":")
	if !found {
		prefix, digits = "", word
	}
	bits, _ = strconv.ParseUint(digits, 16, 64)
	return map[string]string{"": "b32", "p": "pred", "h": "b16", "d": "b64"}[prefix], bits
}

func runKernel(t testing.TB, options sim.Options, job launch.Job, ptx string, args ...string) (launch.Result, error) {
	t.Helper()
	var err error
	if job.Args, err = launch.ParseArgs(args, ""); err != nil {
		t.Fatal(err)
	}

	return job.Run(t.Context(), sim.New(options), []byte(header+ptx))
}
