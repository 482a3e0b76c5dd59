package main

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/llptx/llptx/internal/cli"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

// TestMain makes the test binary serve as the command, with the IR verified after each pass.
func TestMain(m *testing.M) {
	command := func() {
		args := os.Args
		if len(args) > 1 && (args[1] == "opt" || args[1] == "compile" || args[1] == "llc" || args[1] == "run") {
			args = append([]string{args[0], args[1], "--verify-each"}, args[2:]...)
		}
		os.Exit(cli.Main(args))
	}
	testscript.Main(m, map[string]func(){"llptx": command, "llc": command})
}

// TestScript runs the file-based tests. A command stands alone, or after "!" if it must fail.
func TestScript(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	areas, err := filepath.Glob(filepath.Join(root, "testdata", "script", "*"))
	if err != nil || len(areas) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, area := range areas {
		t.Run(filepath.Base(area), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir:           area,
				UpdateScripts: *update,
				Cmds:          map[string]func(*testscript.TestScript, bool, []string){"execute": execute},
				Setup: func(env *testscript.Env) error {
					env.Setenv("EXAMPLES", filepath.Join(root, "examples"))
					return nil
				},
			})
		})
	}
}

// execute is "llptx run" on the CPU at -O0 and at -O3, which must print the same.
func execute(ts *testscript.TestScript, negated bool, args []string) {
	if negated {
		ts.Fatalf("use ! llptx run for a run that must fail")
	}
	var outputs []string
	for _, level := range []string{"-O0", "-O3"} {
		ts.Check(ts.Exec("llptx", append([]string{"run", "--device", "cpu", "--timeout", "1m", level}, args...)...))
		outputs = append(outputs, ts.ReadFile("stdout"))
	}
	if outputs[0] != outputs[1] {
		ts.Fatalf("-O0 gives\n%s-O3 gives\n%s", outputs[0], outputs[1])
	}
}
