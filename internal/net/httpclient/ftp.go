package httpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/textproto"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/jlaffaye/ftp"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	maxDialogue    = 1 << 20 // bytes that a server may say on the control connection
	maxListingSize = 64 << 20
)

// An ftpSession fetches one URL, as an anonymous user and in passive mode.
type ftpSession struct {
	dialer dialer
	ctx    context.Context
	url    *weburl.URL
	server *ftp.ServerConn
	ip     string

	isListing bool // what the data connection brings is held in memory

	mu       sync.Mutex
	conns    []net.Conn
	dialogue strings.Builder
}

// fetchFTP answers as HTTP would, but with no bytes of a head. A refusal has the status that means the same, and the server's words.
func (c *Client) fetchFTP(ctx context.Context, u *weburl.URL) (*Response, error) {
	s := &ftpSession{dialer: c.dialer, ctx: ctx, url: u}
	stop := context.AfterFunc(ctx, s.close)
	head, body, err := s.open()
	if refusal, ok := errors.AsType[*textproto.Error](err); ok {
		head, body, err = ftpHead(statusOf(refusal.Code), "text/plain", -1), strings.NewReader(refusal.Error()), nil
	}
	if err != nil {
		stop()
		s.close()
		return nil, causeOf(ctx, err)
	}
	copyBody := func(w io.Writer) error {
		defer stop()
		defer s.close()
		return causeOf(ctx, copyWhole(w, body, head.Framing(http.MethodGet)))
	}
	return &Response{Response: head, Peer: Peer{IP: s.ip, Protocols: []string{"ftp"}}, CopyBody: copyBody, Dialogue: s.said}, nil
}

// copyWhole goes by the server's last word too, since the end of a data connection proves nothing.
func copyWhole(w io.Writer, body io.Reader, size http1.Framing) error {
	copied, err := io.Copy(w, body)
	if transfer, ok := body.(io.Closer); ok && err == nil {
		err = transfer.Close()
	}
	if err == nil && copied < int64(size) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func statusOf(ftpCode int) int {
	switch {
	case ftpCode == ftp.StatusNotLoggedIn:
		return http.StatusForbidden
	case ftpCode == ftp.StatusFileUnavailable:
		return http.StatusNotFound
	case ftpCode < 500: // these say to try again
		return http.StatusServiceUnavailable
	}
	return http.StatusBadGateway
}

func ftpHead(status int, mediaType string, size int64) *http1.Response {
	header := http1.Header{}.With("Content-Type", mediaType)
	if size >= 0 {
		header = header.With("Content-Length", strconv.FormatInt(size, 10))
	}
	return &http1.Response{Proto: "HTTP/1.0", Status: status, Reason: http.StatusText(status), Header: header}
}

func (s *ftpSession) open() (head *http1.Response, body io.Reader, err error) {
	path, err := url.PathUnescape(s.url.Path())
	if err != nil || strings.ContainsAny(path, "\r\n\x00") { // which would end the command, and begin another
		return nil, nil, &textproto.Error{Code: ftp.StatusFileUnavailable, Msg: "No file can have this name."}
	}
	if s.server, err = ftp.Dial(s.url.Address(), ftp.DialWithDialFunc(s.dial)); err != nil {
		return nil, nil, err
	}
	if err := s.server.Login("anonymous", "copal@"); err != nil {
		return nil, nil, err
	}
	if s.isListing = s.server.ChangeDir(path) == nil; s.isListing {
		entries, err := s.server.List("")
		listing := listingOf(s.url, entries)
		return ftpHead(http.StatusOK, "text/html; charset=utf-8", int64(len(listing))), strings.NewReader(listing), err
	}
	size, err := s.server.FileSize(path)
	if err != nil {
		size = -1
	}
	transfer, err := s.server.Retr(path)
	mediaType, _, _ := strings.Cut(mime.TypeByExtension(s.url.Ext()), ";")
	return ftpHead(http.StatusOK, cmp.Or(mediaType, "application/octet-stream"), size), transfer, err
}

// dial opens the control connection, and then the data connections. Those go to the same machine, whatever the server names.
func (s *ftpSession) dial(_, address string) (conn net.Conn, err error) {
	ctx, cancel := context.WithTimeout(s.ctx, connectTimeout)
	defer cancel()
	if s.server == nil {
		if conn, s.ip, err = s.dialer.open(ctx, s.url); err == nil {
			conn = &limitedConn{Conn: conn, room: maxDialogue, session: s}
		}
	} else {
		conn, err = s.dialData(ctx, address)
	}
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conns = append(s.conns, conn)
	if s.ctx.Err() != nil { // close has come first
		_ = conn.Close()
	}
	return conn, nil
}

func (s *ftpSession) dialData(ctx context.Context, address string) (net.Conn, error) {
	const firstUserPort = 1024
	_, digits, _ := net.SplitHostPort(address)
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || port < firstUserPort {
		return nil, fmt.Errorf("the server names the port %.10s for its data, which is another service's", digits)
	}
	data := *s.url
	data.Port = int(port)
	ip, err := netip.ParseAddr(s.ip)
	if err != nil { // only the proxy knows it
		return s.dialer.throughProxy(ctx, &data)
	}
	target := netip.AddrPortFrom(ip, uint16(port))
	if s.dialer.guard.isOwn(target) {
		return nil, &RefusedError{Address: target, Own: true}
	}
	conn, err := s.dialer.dial(ctx, "tcp", target.String())
	if err == nil && s.isListing {
		conn = &limitedConn{Conn: conn, room: maxListingSize}
	}
	return conn, err
}

func (s *ftpSession) said() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dialogue.String()
}

func (s *ftpSession) note(p []byte) {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.dialogue.Write(p)
	}
}

func (s *ftpSession) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.conns {
		_ = conn.Close()
	}
}

// A limitedConn bounds what is read into memory. With a session, it notes all that is said.
type limitedConn struct {
	net.Conn
	room    int
	session *ftpSession
}

func (c *limitedConn) Read(p []byte) (int, error) {
	if c.room <= 0 {
		return 0, errors.New("the server's answer is far too long")
	}
	n, err := c.Conn.Read(p)
	c.room -= n
	c.session.note(p[:n])
	return n, err
}

func (c *limitedConn) Write(p []byte) (int, error) {
	c.session.note(p)
	return c.Conn.Write(p)
}

// RemoteAddr is a TCP address whatever lies below, since the FTP client takes that for granted.
func (c *limitedConn) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero} }
