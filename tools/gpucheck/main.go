// Gpucheck tests llptx's output on a real GPU, on a machine that has only a driver.
//
// From the repository's root, on a machine with Go and LLVM 22:
//
//	go run ./tools/gpucheck pack
//
// Then, on the machine with the GPU:
//
//	tar xzf gpucheck.tar.gz && gpucheck/gpucheck run
package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/llptx/llptx/internal/execcase"
)

// A compiler is one of the two whose PTX is packed with each case.
type compiler string

const (
	ours compiler = "llptx"
	llvm compiler = "llvm"
)

func ptxPath(c *execcase.Case, by compiler, form execcase.Form) string {
	return filepath.Join(c.Dir, string(by)+"."+string(form)+".ptx")
}

func main() {
	root := &cobra.Command{Use: "gpucheck", Short: "Test llptx's output on a GPU", SilenceUsage: true}
	root.AddCommand(packCommand(), runCommand())
	if root.Execute() != nil {
		os.Exit(1)
	}
}
