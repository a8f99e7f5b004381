package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// s3Server answers the four S3 calls that a bucket makes.
type s3Server struct {
	objects   sync.Map // of []byte, by key
	downloads atomic.Int64

	denied, losesAByte, breaksDownloads atomic.Bool
}

func newTestBucket(t *testing.T) (Store, *s3Server) {
	t.Helper()
	s3 := &s3Server{}
	s3.objects.Store("other/a", []byte("of another prefix"))
	server := httptest.NewServer(s3)
	t.Cleanup(server.Close)
	t.Setenv("AWS_ENDPOINT_URL_S3", server.URL)
	t.Setenv("AWS_REGION", "test")
	t.Setenv("AWS_ACCESS_KEY_ID", "test")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "test")
	return storeAt(t, "s3://bucket/prefix"), s3
}

func (s *s3Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	key := strings.TrimPrefix(r.URL.Path, "/bucket/")
	switch {
	case s.denied.Load():
		writeS3Error(w, http.StatusForbidden, "AccessDenied")
	case r.Method == http.MethodPut:
		content, _ := io.ReadAll(httputil.NewChunkedReader(r.Body)) // without TLS, an upload comes in signed chunks
		if s.losesAByte.Load() {
			content = content[1:]
		}
		s.objects.Store(key, content)
	case key == "":
		s.list(w, r.URL.Query().Get("prefix"))
	default:
		s.get(w, r, key)
	}
}

func (s *s3Server) list(w io.Writer, prefix string) {
	fmt.Fprint(w, "<ListBucketResult>")
	for key, content := range s.objects.Range {
		if strings.HasPrefix(key.(string), prefix) {
			fmt.Fprintf(w, "<Contents><Key>%s</Key><Size>%d</Size></Contents>", key, len(content.([]byte)))
		}
	}
	fmt.Fprint(w, "</ListBucketResult>")
}

func (s *s3Server) get(w http.ResponseWriter, r *http.Request, key string) {
	stored, found := s.objects.Load(key)
	if !found {
		writeS3Error(w, http.StatusNotFound, "NoSuchKey")
		return
	}
	content, modified := stored.([]byte), time.Unix(1e9, 0).UTC()
	if r.Method == http.MethodGet {
		s.downloads.Add(1)
	}
	switch {
	case r.Header.Get("Range") == fmt.Sprintf("bytes=%d-", len(content)):
		writeS3Error(w, http.StatusRequestedRangeNotSatisfiable, "InvalidRange")
	case s.breaksDownloads.Load():
		w.Header().Set("Last-Modified", modified.Format(http.TimeFormat))
		w.Header().Set("Content-Length", fmt.Sprint(len(content)))
		_, _ = w.Write(content[:1])
	default:
		http.ServeContent(w, r, "", modified, bytes.NewReader(content))
	}
}

func writeS3Error(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
}

func TestReadingInOrderIsOneDownload(t *testing.T) {
	s, server := newTestBucket(t)
	put(t, s, "a", "0123456789")
	file, err := s.Open("a")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var got string
	for _, offset := range []int64{0, 2, 4, 1} {
		part := make([]byte, 2)
		if _, err := file.ReadAt(part, offset); err != nil {
			t.Fatal(err)
		}
		got += string(part)
	}
	if got != "01234512" || server.downloads.Load() != 2 {
		t.Errorf("read %q in %d downloads", got, server.downloads.Load())
	}
}

func TestBrokenDownloadIsNoShortFile(t *testing.T) {
	s, server := newTestBucket(t)
	put(t, s, "a", "0123456789")
	server.breaksDownloads.Store(true)
	if _, err := readA(s, 0, 10); !errors.Is(err, ErrUnavailable) || errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestPutNoticesLostBytes(t *testing.T) {
	s, server := newTestBucket(t)
	server.losesAByte.Store(true)
	if err := s.Put(t.Context(), "a", section("0123")); err == nil || !strings.Contains(err.Error(), "3 of the 4 bytes") {
		t.Errorf("got %v", err)
	}
}
