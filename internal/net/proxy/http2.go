package proxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"github.com/copal-archive/copal/internal/net/http1"
)

const (
	maxFrame      = 16 << 10 // every peer takes frames of this size
	initialWindow = 65535
)

// An http2Conn is as much of an HTTP/2 server as Chrome needs. Over HTTP/1,
// Chrome would have only six requests to a host under way.
type http2Conn struct {
	handler Handler
	framer  *http2.Framer
	serving sync.WaitGroup

	writing sync.Mutex // guards the framer's writing side, and the next two
	encoder *hpack.Encoder
	encoded bytes.Buffer

	mu           sync.Mutex
	windowGrown  sync.Cond
	window       int // what Chrome will take on the connection
	streamWindow int // and on a new stream
	streams      map[uint32]*stream
}

type stream struct {
	id     uint32
	head   *http2.MetaHeadersFrame
	body   []byte
	window int
	reset  bool
	cancel context.CancelFunc // nil until the request is complete
}

func serveHTTP2(ctx context.Context, conn net.Conn, handler Handler) {
	if _, err := io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface))); err != nil {
		return
	}
	c := &http2Conn{
		handler: handler, framer: http2.NewFramer(conn, conn),
		window: initialWindow, streamWindow: initialWindow, streams: map[uint32]*stream{},
	}
	c.windowGrown.L = &c.mu
	c.encoder = hpack.NewEncoder(&c.encoded)
	c.framer.ReadMetaHeaders = hpack.NewDecoder(4096, nil)

	err := c.framer.WriteSettings(http2.Setting{ID: http2.SettingMaxConcurrentStreams, Val: 256})
	for err == nil {
		var frame http2.Frame
		if frame, err = c.framer.ReadFrame(); err == nil {
			err = c.receive(ctx, frame)
		} else if bad, ok := errors.AsType[http2.StreamError](err); ok { // the other streams can go on
			err = c.write(func() error { return c.framer.WriteRSTStream(bad.StreamID, bad.Code) })
		}
	}
	_ = conn.Close()
	c.update(func() {
		for _, s := range c.streams {
			s.end()
		}
	})
	c.serving.Wait()
}

func (c *http2Conn) receive(ctx context.Context, frame http2.Frame) error {
	c.mu.Lock()
	s := c.streams[frame.Header().StreamID]
	c.mu.Unlock()

	switch f := frame.(type) {
	case *http2.MetaHeadersFrame:
		s = &stream{id: f.StreamID, head: f}
		c.update(func() { s.window, c.streams[s.id] = c.streamWindow, s })
		if f.StreamEnded() {
			c.dispatch(ctx, s)
		}
	case *http2.DataFrame:
		return c.receiveData(ctx, s, f)
	case *http2.WindowUpdateFrame:
		c.update(func() {
			if f.StreamID == 0 {
				c.window += int(f.Increment)
			} else if s != nil {
				s.window += int(f.Increment)
			}
		})
	case *http2.RSTStreamFrame:
		if s != nil {
			c.update(func() { s.end(); delete(c.streams, s.id) })
		}
	case *http2.SettingsFrame:
		if size, ok := f.Value(http2.SettingInitialWindowSize); ok {
			c.update(func() { c.streamWindow = int(size) }) // Chrome sets it once, before any request
		}
		if !f.IsAck() {
			return c.write(c.framer.WriteSettingsAck)
		}
	case *http2.PingFrame:
		if !f.IsAck() {
			return c.write(func() error { return c.framer.WritePing(true, f.Data) })
		}
	}
	return nil
}

func (c *http2Conn) receiveData(ctx context.Context, s *stream, f *http2.DataFrame) error {
	if s != nil && s.cancel == nil {
		s.body = append(s.body, f.Data()...)
		if f.StreamEnded() || len(s.body) > maxRequestBody {
			c.dispatch(ctx, s)
		}
	}
	if f.Length == 0 {
		return nil
	}
	return c.write(func() error {
		if err := c.framer.WriteWindowUpdate(0, f.Length); err != nil || f.StreamEnded() {
			return err
		}
		return c.framer.WriteWindowUpdate(f.StreamID, f.Length)
	})
}

func (c *http2Conn) dispatch(ctx context.Context, s *stream) {
	ctx, cancel := context.WithCancel(ctx)
	c.update(func() { s.cancel = cancel })
	c.serving.Go(func() {
		if c.respond(ctx, s) != nil {
			_ = c.write(func() error { return c.framer.WriteRSTStream(s.id, http2.ErrCodeInternal) })
		}
		c.update(func() { s.end(); delete(c.streams, s.id) })
	})
}

func (c *http2Conn) respond(ctx context.Context, s *stream) error {
	var header http1.Header
	for _, f := range s.head.RegularFields() {
		header = append(header, http1.Field{Name: f.Name, Value: f.Value})
	}
	if cookies := header.Values("cookie"); len(cookies) > 1 {
		header = header.With("cookie", strings.Join(cookies, "; "))
	}
	pseudo := s.head.PseudoValue
	request, err := newRequest(pseudo("method"), "https://"+pseudo("authority")+pseudo("path"), header, s.body)
	if err != nil {
		return err
	}
	reply, err := c.handler(ctx, request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if err := c.write(func() error { return c.writeHead(s.id, reply) }); err != nil {
		return err
	}
	if _, err := io.Copy(dataWriter{c, s}, reply.Body); err != nil {
		return err
	}
	return c.write(func() error { return c.framer.WriteData(s.id, true, nil) })
}

// isControl matches the bytes that HTTP/1 allows in a value, and HTTP/2 does not.
func isControl(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }

func (c *http2Conn) writeHead(id uint32, reply *Reply) error {
	c.encoded.Reset()
	for _, f := range append(http1.Header{{Name: ":status", Value: strconv.Itoa(reply.Status)}}, reply.Header...) {
		if !strings.ContainsFunc(f.Value, isControl) {
			_ = c.encoder.WriteField(hpack.HeaderField{Name: strings.ToLower(f.Name), Value: f.Value}) // into memory
		}
	}
	block := c.encoded.Next(maxFrame)
	err := c.framer.WriteHeaders(http2.HeadersFrameParam{StreamID: id, BlockFragment: block, EndHeaders: c.encoded.Len() == 0})
	for err == nil && c.encoded.Len() > 0 {
		block = c.encoded.Next(maxFrame)
		err = c.framer.WriteContinuation(id, c.encoded.Len() == 0, block)
	}
	return err
}

func (c *http2Conn) write(frames func() error) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	return frames()
}

// update changes what c.mu guards, and wakes the streams that wait for window.
func (c *http2Conn) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	c.windowGrown.Broadcast()
}

func (s *stream) end() {
	s.reset = true
	if s.cancel != nil {
		s.cancel()
	}
}

// A dataWriter sends a stream's body as fast as Chrome's windows allow.
type dataWriter struct {
	conn   *http2Conn
	stream *stream
}

func (w dataWriter) Write(p []byte) (written int, err error) {
	c, s := w.conn, w.stream
	for written < len(p) && err == nil {
		c.mu.Lock()
		for min(c.window, s.window) <= 0 && !s.reset {
			c.windowGrown.Wait()
		}
		if s.reset {
			c.mu.Unlock()
			return written, net.ErrClosed
		}
		n := min(len(p)-written, maxFrame, c.window, s.window)
		c.window, s.window = c.window-n, s.window-n
		c.mu.Unlock()
		err = c.write(func() error { return c.framer.WriteData(s.id, false, p[written:written+n]) })
		written += n
	}
	return written, err
}
