// Package spool holds bytes of unknown number: in memory while they are few,
// then in a temporary file. Readers may follow the writer as it goes.
package spool

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
)

const memoryLimit = 512 << 10

// A Spool has one writer and any number of readers.
type Spool struct {
	dir string

	mu     sync.Mutex
	grown  sync.Cond
	memory []byte
	file   *os.File
	size   int64
	end    error // what readers get at the end; nil while more may come
	users  int
}

// New returns an empty spool that overflows into dir. The caller must Close it.
func New(dir string) *Spool {
	s := &Spool{dir: dir, users: 1}
	s.grown.L = &s.mu
	return s
}

// A WriteError means that the disk failed, not whatever the bytes came from.
type WriteError struct{ error }

func (e WriteError) Unwrap() error { return e.error }

func (s *Spool) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.store(p); err != nil {
		return 0, WriteError{fmt.Errorf("writing a temporary file: %w", err)}
	}
	s.size += int64(len(p))
	s.grown.Broadcast()
	return len(p), nil
}

// store leaves what readers see as it was if it fails.
func (s *Spool) store(p []byte) error {
	if s.file == nil {
		if len(s.memory)+len(p) <= memoryLimit {
			s.memory = append(s.memory, p...)
			return nil
		}
		file, err := os.CreateTemp(s.dir, "spool-")
		if err != nil {
			return err
		}
		if _, err := file.Write(s.memory); err != nil {
			discard(file)
			return err
		}
		s.file, s.memory = file, nil
	}
	_, err := s.file.WriteAt(p, s.size)
	return err
}

// discard ignores errors: a file that lingers is swept with its directory.
func discard(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}

// ReadAt reads what has been written so far.
func (s *Spool) ReadAt(p []byte, offset int64) (int, error) {
	s.mu.Lock()
	file, memory := s.file, s.memory
	s.mu.Unlock()
	if file != nil {
		return file.ReadAt(p, offset)
	}
	n := copy(p, memory[min(offset, int64(len(memory))):])
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// WriteTo writes what has been written so far.
func (s *Spool) WriteTo(w io.Writer) (int64, error) {
	s.mu.Lock()
	file, memory := s.file, s.memory
	s.mu.Unlock()
	if file != nil {
		return io.Copy(w, s.Section())
	}
	n, err := w.Write(memory)
	return int64(n), err
}

// InMemory reports whether the spool has no file, and so need not be closed.
func (s *Spool) InMemory() bool { return s.Size() <= memoryLimit }

// Size returns the number of bytes written so far.
func (s *Spool) Size() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size
}

// Section returns what has been written so far. It is good until Close.
func (s *Spool) Section() *io.SectionReader { return io.NewSectionReader(s, 0, s.Size()) }

// End tells followers that no more will come: they get err or, if it is nil, io.EOF.
func (s *Spool) End(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end = err
	if err == nil {
		s.end = io.EOF
	}
	s.grown.Broadcast()
}

// Close frees the spool once its followers are closed too.
func (s *Spool) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users--
	if s.users > 0 {
		return
	}
	s.memory = nil
	if s.file != nil {
		discard(s.file)
	}
}

// Follow returns a reader from the start, which waits for the writer until End
// is called or ctx is done. It must be called before Close.
func (s *Spool) Follow(ctx context.Context) io.ReadCloser {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users++
	stop := context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.grown.Broadcast()
	})
	return &follower{spool: s, cancelled: ctx.Err, release: sync.OnceFunc(func() { stop(); s.Close() })}
}

type follower struct {
	spool     *Spool
	offset    int64
	cancelled func() error
	release   func()
}

func (f *follower) Read(p []byte) (int, error) {
	s := f.spool
	s.mu.Lock()
	for f.offset == s.size && s.end == nil && f.cancelled() == nil {
		s.grown.Wait()
	}
	ready, end := s.size-f.offset, s.end
	s.mu.Unlock()
	if err := f.cancelled(); err != nil {
		return 0, err
	}
	if ready == 0 {
		return 0, end
	}
	n, err := s.ReadAt(p[:min(int64(len(p)), ready)], f.offset)
	f.offset += int64(n)
	return n, err
}

func (f *follower) Close() error {
	f.release()
	return nil
}
