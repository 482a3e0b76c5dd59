package irtext

import (
	"sync"

	"github.com/llptx/llptx/internal/par"
	"github.com/llptx/llptx/internal/scratch"
)

// chunkSize is about how many bytes one worker prints at a time: enough to be worth waking
// it for, and few enough to stay in its cache.
const chunkSize = 64 << 10

const leastChunks = 4

// section is a list of items that can be printed apart from each other.
type section struct {
	len   int
	size  func(i int) int // guesses an item's bytes
	note  func(i int)     // notes its symbols, which must be done in order
	print func(w *writer, i int)
}

// chunk is a run of items.
type chunk struct {
	first, end, bytes int
	text              []byte // from when it is printed
}

func (s *section) chunks() (chunks []chunk) {
	for next := (chunk{}); next.end < s.len; {
		next.bytes += s.size(next.end)
		if next.end++; next.bytes >= chunkSize || next.end == s.len {
			chunks, next = append(chunks, next), chunk{first: next.end, end: next.end}
		}
	}
	return chunks
}

// section prints the items of s in order.
func (w *writer) section(pool par.Pool, s section) {
	chunks := s.chunks()
	if pool.Workers() <= 1 || len(chunks) < leastChunks {
		for i := range s.len {
			s.note(i)
			s.print(w, i)
		}
		return
	}
	notes, pieces := noter{symbols: w.symbols, note: s.note}, joiner{text: w.buf, waiting: chunks}
	writers := make([]writer, pool.Workers())
	pool.For(len(chunks), func(worker, i int) {
		out, c := &writers[worker], &chunks[i]
		out.symbols, out.buf = notes.upTo(c.end), pieces.buffer(c)
		for item := c.first; item < c.end; item++ {
			s.print(out, item)
		}
		pieces.join(c, out.buf)
	})
	w.buf = pieces.text
}

// noter lets one worker note symbols while the others print.
type noter struct {
	mu      sync.Mutex
	symbols *symbols
	note    func(i int)
	noted   int
}

// upTo notes the items before end, and returns a view of the symbols that can be read without
// the lock: later notes only fill in other entries, or move a table to a larger copy.
func (n *noter) upTo(end int) *symbols {
	n.mu.Lock()
	defer n.mu.Unlock()
	for ; n.noted < end; n.noted++ {
		n.note(n.noted)
	}
	return new(*n.symbols)
}

// joiner puts chunks together in order as they are finished, and reuses their buffers.
type joiner struct {
	mu      sync.Mutex
	text    []byte
	waiting []chunk
	spare   [][]byte
}

func (j *joiner) buffer(c *chunk) []byte {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.spare) == 0 {
		return make([]byte, 0, 2*c.bytes)
	}
	return scratch.Pop(&j.spare)[:0]
}

func (j *joiner) join(c *chunk, text []byte) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for c.text = text; len(j.waiting) > 0 && j.waiting[0].text != nil; j.waiting = j.waiting[1:] {
		j.text, j.spare = append(j.text, j.waiting[0].text...), append(j.spare, j.waiting[0].text)
	}
}
