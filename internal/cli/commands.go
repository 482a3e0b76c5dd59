package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/cli/run"
)

// translation is a call that makes one output of some inputs.
type translation func(context.Context, llptx.Options, ...llptx.Source) (*llptx.Result, error)

// translator makes cmd read its inputs, translate them and write the output.
func translator(cmd *cobra.Command, out *reporter, translate translation) *settings {
	s := new(settings)
	s.outputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		opts, inputs, err := s.read(paths)
		if err != nil {
			return err
		}
		result, err := translate(cmd.Context(), opts, inputs...)
		return out.finish(s.output, result, err)
	}
	return s
}

func compileCommand(out *reporter) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compile [flags] IN... -o OUT.ptx",
		Short: "Link, optimise and write PTX",
		Example: `  llptx compile --cpu sm_90 kernel.ll -o kernel.ptx
  llptx compile --lib runtime.bc --internalize main.bc helpers.bc -o app.ptx`,
	}
	translator(cmd, out, llptx.Compile).compileFlags(cmd)
	return cmd
}

func linkCommand(out *reporter) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "link [flags] IN... -o OUT.ll",
		Short:   "Link device modules and libraries, for NVPTX or AMDGPU",
		Example: "  llptx link --cpu gfx90a --internalize --lib runtime.bc kernel.ll -o linked.ll",
	}
	translator(cmd, out, llptx.Link).linkFlags(cmd)
	return cmd
}

func optCommand(out *reporter) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "opt [flags] IN... -o OUT.ll",
		Short: "Run named passes, or the whole optimiser, and write IR",
		Example: `  llptx opt kernel.ll
  llptx opt --cpu sm_90 --passes sroa,lower-args kernel.ll`,
	}
	passes := cmd.Flags().StringSlice("passes", nil, "run the passes `A,B` (default: the whole pipeline)")
	complete(cmd, "passes", llptx.Passes)
	translator(cmd, out, func(ctx context.Context, opts llptx.Options, inputs ...llptx.Source) (*llptx.Result, error) {
		return llptx.Optimize(ctx, opts, *passes, inputs...)
	}).compileFlags(cmd)
	return cmd
}

func upgradeCommand(out *reporter) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "upgrade IN -o OUT.ll",
		Short:   "Rewrite old IR or bitcode as LLVM 22 text",
		Example: "  llptx upgrade old.bc -o new.ll",
		Args:    atMost(1),
	}
	translator(cmd, out, func(ctx context.Context, opts llptx.Options, inputs ...llptx.Source) (*llptx.Result, error) {
		return llptx.Upgrade(ctx, opts, inputs[0])
	}).jobFlags(cmd)
	return cmd
}

func verifyCommand(out *reporter) *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:     "verify IN...",
		Short:   "Report every error in the inputs",
		Example: "  llptx verify --diagnostics json a.ll b.bc",
		RunE: func(cmd *cobra.Command, paths []string) error {
			opts, inputs, err := s.read(paths)
			if err != nil {
				return err
			}
			var all diag.Diagnostics
			for _, input := range inputs {
				if result, err := llptx.Verify(cmd.Context(), opts, input); err == nil {
					out.notes(result)
				} else if found, ok := errors.AsType[diag.Diagnostics](err); ok {
					all = append(all, found...)
				} else {
					return err
				}
			}
			if len(all) > 0 {
				return all
			}
			return nil
		},
	}
	s.jobFlags(cmd)
	return cmd
}

func runCommand(out *reporter) *cobra.Command {
	var s settings
	cmd := run.Command(func(ctx context.Context, path string) ([]byte, error) {
		opts, inputs, err := s.read([]string{path})
		if err != nil {
			return nil, err
		}
		if isPTX(inputs[0].Data) {
			return inputs[0].Data, nil
		}
		result, err := llptx.Compile(ctx, opts, inputs...)
		if err != nil {
			return nil, err
		}
		out.notes(result)
		return result.Output, nil
	})
	s.compileFlags(cmd)
	return cmd
}
