package proxy

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"strings"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

func TestHTTP2BadStreamDoesNotEndTheOthers(t *testing.T) {
	l := listen(t, func(_ context.Context, r *httpclient.Request) (*Reply, error) {
		reply := text(string(http1.Format(r.URL.String(), r.Header)))
		reply.Header = http1.Header{{Name: "Odd", Value: "\x01"}} // which the framer below would refuse
		return reply, nil
	})
	conn := tls.Client(tunnel(t, l, "site.test:443"), pinned(l, "h2"))
	must(io.WriteString(conn, http2.ClientPreface))
	framer := http2.NewFramer(conn, conn)
	framer.ReadMetaHeaders = hpack.NewDecoder(4096, nil)
	var block bytes.Buffer
	encoder := hpack.NewEncoder(&block)
	ask := func(id uint32, fields string) error {
		block.Reset()
		for field := range strings.FieldsSeq(":method=GET :scheme=https :authority=site.test :path=/100%.png " + fields) {
			name, value, _ := strings.Cut(field, "=")
			_ = encoder.WriteField(hpack.HeaderField{Name: name, Value: value})
		}
		return framer.WriteHeaders(http2.HeadersFrameParam{StreamID: id, BlockFragment: block.Bytes(), EndHeaders: true, EndStream: true})
	}
	if err := framer.WriteSettings(); err != nil {
		t.Fatal(err)
	}
	if err := ask(1, "bad=\x01"); err != nil {
		t.Fatal(err)
	}
	if err := ask(3, "z=1 a=2"); err != nil {
		t.Fatal(err)
	}
	for reset := false; ; {
		frame, err := framer.ReadFrame()
		if err != nil {
			t.Fatal(err)
		}
		switch f := frame.(type) {
		case *http2.RSTStreamFrame:
			reset = f.StreamID == 1
		case *http2.DataFrame:
			if got := string(f.Data()); !reset || got != "https://site.test/100%.png\r\nz: 1\r\na: 2\r\n\r\n" {
				t.Errorf("got %q; the bad stream was reset: %v", got, reset)
			}
			return
		}
	}
}
