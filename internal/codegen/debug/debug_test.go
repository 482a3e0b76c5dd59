package debug_test

import (
	"debug/dwarf"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/sim"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// assemble returns the bytes of a section. A symbol must be defined in the PTX, and counts as 0.
func assemble(t *testing.T, ptx, section string) (data []byte) {
	_, body, _ := strings.Cut(ptx, ".section "+section+"\n{\n")
	body, _, _ = strings.Cut(body, "}")
	for line := range strings.Lines(body) {
		directive, values, _ := strings.Cut(strings.TrimSpace(line), " ")
		for value := range strings.SplitSeq(values, ",") {
			n, err := strconv.ParseUint(value, 10, 64)
			if err != nil && value[0] != '.' && !regexp.MustCompile(regexp.QuoteMeta(value)+`( =|[:;,\[])`).MatchString(ptx) {
				t.Errorf("%s is not defined", value)
			}
			data = append(data, binary.LittleEndian.AppendUint64(nil, n)[:must(strconv.Atoi(directive[2:]))/8]...)
		}
	}
	return data
}

// outline reads the DWARF back with Go's own reader, and spells each variable with its scopes, type and address class.
func outline(t *testing.T, ptx string) (variables []string, types map[string]dwarf.Type) {
	data := must(dwarf.New(assemble(t, ptx, ".debug_abbrev"), nil, nil, assemble(t, ptx, ".debug_info"), nil, nil, nil, nil))
	types = make(map[string]dwarf.Type)
	var path []string
	for r := data.Reader(); ; {
		e := must(r.Next())
		if e == nil {
			return variables, types
		}
		name, _ := e.Val(dwarf.AttrName).(string)
		switch e.Tag {
		case 0:
			path = path[:len(path)-1]
		case dwarf.TagInlinedSubroutine:
			name = fmt.Sprint("call on line ", e.Val(dwarf.AttrCallLine))
		case dwarf.TagVariable, dwarf.TagFormalParameter:
			types[name] = must(data.Type(e.Val(dwarf.AttrType).(dwarf.Offset)))
			variables = append(variables, fmt.Sprintf("%s/%s: %v in %v", strings.Join(path[1:], "/"), name, types[name], e.Val(dwarf.AttrAddrClass)))
		}
		if e.Children {
			path = append(path, name)
		}
	}
}

func TestFullDebugInformation(t *testing.T) {
	const register, constant, local, shared = " in 2", " in 4", " in 6", " in 8"
	for level, want := range map[llptx.Level][]string{
		llptx.O0: {"k/out: *int" + local, "k//i: int" + local, "k/item: struct Item" + shared, "limits/most: int" + constant, "scaled/by: int" + local},
		llptx.O1: {"k/n: int" + register, "k/total: int" + register, "k///call on line 18/by: int" + register},
	} {
		ptx := must(llptx.Compile(t.Context(), llptx.Options{Level: level, VerifyEach: true}, must(llptx.ReadFile("testdata/scopes.ll")))).Output
		if !strings.Contains(string(ptx), ".target sm_80, debug\n") {
			t.Errorf("%v: the target does not say debug", level)
		}
		variables, types := outline(t, string(ptx))
		for _, variable := range want {
			if !slices.Contains(variables, variable) {
				t.Errorf("%v: no %q among\n%s", level, variable, strings.Join(variables, "\n"))
			}
		}
		if got, want := types["step"].String(), "enum Step {Back=-2; Forth=300}"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if level == llptx.O0 {
			fields := types["item"].(*dwarf.StructType).Field
			if weights, mark := fields[0], fields[2]; weights.Type.String() != "[2][3]float" || weights.ByteOffset != 4 || mark.DataBitOffset != 28*8+3 || mark.BitSize != 4 {
				t.Errorf("the fields are %+v and %+v", weights, mark)
			}
		}

		cpu := sim.New(sim.Options{})
		out := must(cpu.Alloc(4))
		must(must(cpu.Load(ptx)).Launch(t.Context(), device.Launch{Args: []device.Arg{out.Arg(), device.Value[int32](5), device.Value[int32](-2)}}))
		if got := must(device.Download[int32](cpu, out))[0]; got != 22 {
			t.Errorf("%v: the kernel gives %d, want 22", level, got)
		}
	}
}
