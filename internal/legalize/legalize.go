package legalize

import (
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Pass is the legaliser.
var Pass = pass.Pass{Name: "legalize", Func: run}

func run(*pass.Context, *ir.Func) pass.Changed { return pass.Nothing }
