//go:build unix

package warc

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nlnwa/gowarc/v3"
)

// pageRecords returns records like the six of one page in the classic crawl of tools/bench.
func pageRecords() (records []*Builder) {
	for i, size := range []int{330, 2600, 330, 300, 2000, 900} {
		recordType := []string{TypeRequest, TypeResponse, TypeRequest, TypeResponse, TypeResource, TypeResource}[i]
		block := []byte(strings.Repeat("x", size))
		r := NewBuilder(recordType, fmt.Sprint("http://127.0.0.1:8080/page/", i), time.Time{})
		r.Add("WARC-Page-ID", "7c9e6679-7425-40de-944b-e07fc1f90ae7")
		if recordType == TypeResponse {
			r.Add("WARC-IP-Address", "127.0.0.1")
			r.Add("WARC-Protocol", "http/1.1")
		}
		r.Add("WARC-Payload-Digest", DigestOf(block))
		r.SetBlock("application/http", SectionOf(block), DigestOf(block))
		records = append(records, r)
	}
	return records
}

// marshalWithBuilder is marshal by way of gowarc's record builder, in its cheapest form.
func marshalWithBuilder(w io.Writer, r *Builder) error {
	builder := gowarc.NewRecordBuilder(0, gowarc.WithNoValidation())
	for _, field := range r.Header {
		builder.AddWarcHeader(field.Name, field.Value)
	}
	if _, err := copyBlock(builder, r.Block); err != nil {
		return err
	}
	record, _, err := builder.Build()
	if err != nil {
		return err
	}
	defer record.Close()
	for i, field := range *record.WarcHeader() {
		field.Name = r.Header[i].Name // or it would be "Warc-Protocol"
	}
	_, _, err = gowarc.NewMarshaler().Marshal(w, record, 0)
	return err
}

func copyBlock(w io.Writer, block *io.SectionReader) (int64, error) {
	return io.Copy(struct{ io.Writer }{w}, io.LimitReader(fromStart(block), block.Size())) // the builder's ReadFrom allocates 32 KiB
}

func TestMarshalWritesWhatGowarcsBuilderWould(t *testing.T) {
	for _, r := range append(pageRecords(), NewInfo("a.warc.gz", nil)) {
		var got, want bytes.Buffer
		if err := marshal(&got, r); err != nil {
			t.Fatal(err)
		}
		if err := marshalWithBuilder(&want, r); err != nil {
			t.Fatal(err)
		}
		if got.String() != want.String() {
			t.Errorf("got\n%.500s\nwant\n%.500s", &got, &want)
		}
	}
}

// BenchmarkMarshalPage gives the CPU time, with garbage collection and without compression, that one page's records take.
func BenchmarkMarshalPage(b *testing.B) {
	for name, write := range map[string]func(io.Writer, *Builder) error{"marshaler": marshal, "builder": marshalWithBuilder} {
		b.Run(name, func(b *testing.B) {
			records, start := pageRecords(), cpuTime(b)
			b.ReportAllocs()
			for b.Loop() {
				for _, r := range records {
					if err := write(io.Discard, r); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64((cpuTime(b)-start).Microseconds())/float64(b.N), "CPU-µs/page")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
