// Command llptx compiles LLVM IR to NVIDIA PTX. Run "llptx help" for its commands.
//
//go:debug updatemaxprocs=0
package main

import (
	"os"

	"github.com/llptx/llptx/internal/cli"
	_ "github.com/llptx/llptx/internal/startup/stack" // grows the stack
)

func main() {
	os.Exit(cli.Main(os.Args))
}
