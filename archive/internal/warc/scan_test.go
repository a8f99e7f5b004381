package warc

import (
	"bytes"
	"io"
	"testing"
)

func FuzzRecords(f *testing.F) {
	f.Add([]byte("filedesc://a.arc 0.0.0.0 19990101000000 text/plain 9\n1 0 Test\n\n" +
		"http://a.test/ 0.0.0.0 19990101000000 text/html 5\nHello\n"))
	f.Add([]byte("WARC/1.1\r\nWARC-Type: resource\r\nContent-Length: 5\r\n\r\nHello\r\n\r\n"))
	f.Fuzz(func(t *testing.T, file []byte) {
		records := 0
		for record, err := range Records(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), 0) {
			if err == nil {
				err = record.End()
			}
			records++
			if err != nil && !IsDamage(err) || records > len(file)+1 {
				t.Fatalf("record %d: %v", records, err)
			}
		}
	})
}
