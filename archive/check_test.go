package archive

import (
	"archive/zip"
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"encoding/base32"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/copal-archive/copal/archive/internal/wacz"
	"github.com/copal-archive/copal/archive/internal/warc"
)

func flipByte(path string, offset int64) {
	content := must(os.ReadFile(path))
	content[offset] ^= 0xff
	ok(os.WriteFile(path, content, 0o600))
}

func fileOf(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	ok(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// otherRecord returns a record as another tool might write it.
func otherRecord(recordType, block string, fields ...string) string {
	return fmt.Sprintf("WARC/1.0\r\nWARC-Type: %s\r\nWARC-Record-ID: <urn:x:%[1]s>\r\nWARC-Date: 2014-01-02T03:04:05Z\r\n"+
		"WARC-Target-URI: <http://a.test/>\r\nContent-Type: application/http\r\n%s\r\n\r\n%s\r\n\r\n",
		recordType, strings.Join(append(fields, fmt.Sprint("Content-Length: ", len(block))), "\r\n"), block)
}

func payloadSHA1(s string) string {
	sum := sha1.Sum([]byte(s))
	return "WARC-Payload-Digest: sha1:" + base32.StdEncoding.EncodeToString(sum[:])
}

func TestCheckExternalFiles(t *testing.T) {
	const same = "WARC-Profile: http://netpreserve.org/warc/1.0/revisit/identical-payload-digest"
	blockMD5 := fmt.Sprintf("WARC-Block-Digest: MD5:%X", md5.Sum([]byte(sized("body"))))
	good := otherRecord("response", sized("body"), payloadSHA1("body"), blockMD5)
	revisit := otherRecord("revisit", "", same, fmt.Sprintf("WARC-Payload-Digest: sha-1:%x", sha1.Sum([]byte("body"))))
	wrongPayload := otherRecord("response", sized("body"), payloadSHA1("other"))
	wrongRevisit := otherRecord("revisit", "", same, payloadSHA1("x"), "WARC-Refers-To: <urn:x:response>")
	tooLong := strings.Replace(good, "Length: 42", "Length: 62", 1)
	chunkedHead, chunks, _ := strings.Cut(chunked("body"), "\r\n\r\n")
	arcHead := "filedesc://a.arc 0.0.0.0 20000102030405 text/plain 4\n1 0\n\n"
	arcRecord := fmt.Sprintf("http://a.test/a b 192.0.2.1 20000102030405 text/html %d\n%s\n", len(sized("body")), sized("body"))

	for name, test := range map[string]struct {
		content string
		records int
		faults  []string
	}{
		"plain":               {good + revisit, 2, nil},
		"gzipped by record":   {gzipped(good) + gzipped(revisit), 2, nil},
		"gzipped as one":      {gzipped(good + revisit + good), 3, nil},
		"ARC":                 {arcHead + arcRecord + arcRecord, 3, nil},
		"gzipped ARC":         {gzipped(arcHead) + gzipped(arcRecord), 2, nil},
		"ARC with junk":       {arcHead + arcRecord + "junk\n" + arcRecord, 2, []string{"does not end after"}},
		"stored unchunked":    {otherRecord("response", chunkedHead+"\r\n\r\n<html>", payloadSHA1("<html>")), 1, nil},
		"empty":               {"", 0, []string{"empty"}},
		"no archive":          {"<html>\n", 0, []string{"no WARC or ARC record starts here"}},
		"wrong block":         {strings.Replace(good, "body", "b0dy", 1), 1, []string{"(http://a.test/): the block does not match"}},
		"wrong payload":       {wrongPayload, 1, []string{"the payload does not match its digest: stated sha1:"}},
		"digested chunks":     {otherRecord("response", chunked("body"), payloadSHA1(chunks)), 1, []string{"with its chunk framing"}},
		"unknown digest":      {otherRecord("response", sized(""), "WARC-Block-Digest: crc:1"), 1, []string{"cannot be verified"}},
		"unmarked short body": {otherRecord("response", strings.TrimSuffix(sized("body"), "y")), 1, []string{"3 of the 4 bytes"}},
		"bad date":            {strings.Replace(good, "2014-", "14/", 1), 1, []string{"WARC-Date"}},
		"lone revisit":        {revisit, 1, []string{"the original of this revisit"}},
		"revisit of another":  {good + wrongRevisit, 2, []string{"it refers to has"}},
		"cut in the block":    {good + good[:len(good)-6], 1, []string{"lacks 2 of"}},
		"cut in the header":   {good + good[:30], 1, []string{fmt.Sprint("at byte ", len(good), ": the record is cut short")}},
		"cut stream":          {gzipped(good + good)[:len(gzipped(good+good))-3], 1, []string{"cut short"}},
		"length too great":    {tooLong + wrongPayload, 1, []string{"does not end after", "payload"}},
		"junk between":        {gzipped(good) + "junk" + gzipped(wrongPayload), 2, []string{"compressed data is damaged", "payload"}},
	} {
		t.Run(name, func(t *testing.T) {
			path := fileOf(t, test.content)
			wantFaults(t, path, test.faults...)
			if got := must(Check(t.Context(), path, nil)); got.Records != test.records || got.Faults != len(test.faults) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestCheckFindsAFlippedByteAndGoesOn(t *testing.T) {
	c, entries := unfinished(t)
	ok(c.Close())
	intact := must(os.ReadFile(warcPath(c.Dir(), entries[0].File)))
	total := must(Check(t.Context(), c.Dir(), nil)).Records
	path := fileOf(t, "")
	rapid.Check(t, func(rt *rapid.T) {
		e := rapid.SampledFrom(append(entries, Entry{Length: 100})).Draw(rt, "record")
		// No checksum covers bytes 4 to 9 of a gzip member.
		within := rapid.OneOf(rapid.Int64Range(0, 2), rapid.Int64Range(10, e.Length-1)).Draw(rt, "byte")
		ok(os.WriteFile(path, intact, 0o600))
		flipByte(path, e.Offset+within)
		var faults []Fault
		got := must(Check(t.Context(), path, func(f Fault) { faults = append(faults, f) }))
		if len(faults) == 0 || faults[0].Offset != e.Offset || got.Records != total-1 {
			rt.Fatalf("%d of %d records, and %v", got.Records, total, faults)
		}
	})
}

func (u unpacked) pack() string {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(u)) {
		must(io.WriteString(must(z.CreateHeader(&zip.FileHeader{Name: name})), u[name]))
	}
	ok(z.Close())
	return b.String()
}

func TestCheckDamagedWACZ(t *testing.T) {
	c := newCollection(t, Options{})
	must(c.WriteExchange(get("http://a.test/a", sized("a"))))
	e := must(c.WriteExchange(get("http://a.test/b", sized("b"))))
	intact := exportOf(t, c.Dir())
	const cdxj, hash = "indexes/index.cdxj", "does not match its hash"
	replace := func(name, from, to string) func(unpacked) {
		return func(u unpacked) { u[name] = strings.Replace(u[name], from, to, 1) }
	}
	for name, test := range map[string]struct {
		damage func(unpacked)
		faults []string
	}{
		"package changed": {replace(wacz.PackageFile, "Copal", "Other"), []string{hash}},
		"file added":      {func(u unpacked) { u["extra"] = "" }, []string{"not listed"}},
		"WARC gone":       {func(u unpacked) { delete(u, "archive/"+e.File) }, []string{"but missing", "the index names this file"}},
		"wrong URL":       {replace(cdxj, "a.test/b", "a.test/c"), []string{hash, "this is the record of http://a.test/b"}},
		"wrong time":      {replace(cdxj, "/b 2", "/b 3"), []string{hash, "the index gives the time 3"}},
		"wrong digest":    {replace(cdxj, e.Digest, warc.DigestOf(nil)), []string{hash, "the index gives the digest"}},
		"unsorted":        {replace(cdxj, ")/a ", ")/z "), []string{hash, "line 2 is the first that is out of order"}},
		"bad line":        {replace(cdxj, " {", " ["), []string{hash, "line 1 is not"}},
		"bad page":        {replace(wacz.PagesFile, "{", "["), []string{hash, "line 1 is no JSON"}},
	} {
		t.Run(name, func(t *testing.T) {
			u := maps.Clone(intact)
			test.damage(u)
			wantFaults(t, fileOf(t, u.pack()), test.faults...)
		})
	}
	wantFaults(t, fileOf(t, intact.pack()[:500]), "cut short")
}
