package llptx_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/internal/irtest"
)

// countdown is a context that is cancelled once it has been asked so many times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

// Wherever a compile stops, no later step may trip over the unfinished work, or carry it on.
func TestCancellingAtAnyPoint(t *testing.T) {
	const points, maxLaterChecks = 12, 200
	for i, sample := range irtest.Samples(t, "testdata/exec", "testdata/script/openmp", "testdata/script/ipo") {
		ctx := &countdown{Context: t.Context()}
		compile := func(checks int64) error {
			ctx.left.Store(checks)
			_, err := llptx.Compile(ctx, llptx.Options{CPU: "sm_90", Jobs: 1, VerifyEach: i%2 == 0}, llptx.Source{Data: sample.Data})
			return err
		}
		const plenty = 1 << 40
		if compile(plenty) != nil {
			continue
		}
		total := plenty - ctx.left.Load()
		for at := int64(i % points); at < total; at += 1 + total/points {
			if err := compile(at); !errors.Is(err, context.Canceled) {
				t.Fatalf("%s, cancelled at check %d of %d: %v", sample.Name, at, total, err)
			}
			if later := -ctx.left.Load(); later > maxLaterChecks {
				t.Fatalf("%s, cancelled at check %d of %d, went on for %d more", sample.Name, at, total, later)
			}
		}
	}
}
