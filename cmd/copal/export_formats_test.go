package main

import (
	"archive/zip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base32"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
)

// recrawled leaves a collection with a POST, a 304, and one payload both with chunks and without.
func recrawled(u *user) *fixture.Site {
	script := "// " + fixture.Prose("script")
	site := fixture.Serve(u.t, fixture.Files{
		"/docs/": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", `"1"`)
			if r.Header.Get("If-None-Match") != "" {
				w.WriteHeader(http.StatusNotModified)
				return
			}
			fmt.Fprint(w, "<!doctype html><script src=/sized.js></script><script src=/chunked.js></script>", fixture.Prose(1),
				"<form method=post action=/docs/more><input type=hidden name=page value=2><button>Next page</button></form>")
		},
		"/docs/more": html(func(r *http.Request) string { return fixture.Prose(r.FormValue("page")) }),
		"/sized.js":  script,
		"/chunked.js": func(w http.ResponseWriter, _ *http.Request) {
			_ = http.NewResponseController(w).Flush()
			fmt.Fprint(w, script)
		},
	})
	u.run(exitOK, quickCrawl(site.URL("/docs/"))...)
	u.run(exitOK, quickCrawl(site.URL("/docs/"), "--recrawl")...)
	return site
}

// wantFitForPywb holds records to what pywb, cdxj-indexer and jwarc need.
func wantFitForPywb(t *testing.T, records []fixture.Record) (revisits int) {
	t.Helper()
	byID := map[string]fixture.Record{}
	isChunked := func(r fixture.Record) bool {
		head, _, _ := strings.Cut(strings.ToLower(r.Block), "\r\n\r\n")
		return strings.Contains(head, "transfer-encoding: chunked")
	}
	for i, r := range records {
		byID[r.Header.Get("WARC-Record-ID")] = r
		switch url := r.Header.Get("WARC-Target-URI"); r.Header.Get("WARC-Type") {
		case "request":
			if r.Header.Get("WARC-Concurrent-To") != records[i-1].Header.Get("WARC-Record-ID") {
				t.Errorf("the request for %s does not follow its response", url)
			}
		case "revisit":
			revisits++
			original, found := byID[r.Header.Get("WARC-Refers-To")]
			if !found || isChunked(r) != isChunked(original) || r.Block[9:12] == "304" || r.Header.Get("WARC-Truncated") != "length" {
				t.Errorf("pywb would misread the revisit of %s: %v\n%s", url, r.Header, r.Block)
			}
		}
	}
	return revisits
}

func TestARecrawlIsFitForPywb(t *testing.T) {
	u := newUser(t)
	site := recrawled(u)
	if revisits := wantFitForPywb(t, fixture.RecordsIn(t, u.glob("out/archive/*.warc.gz")...)); revisits < 3 {
		t.Errorf("there are %d revisits", revisits)
	}
	own := fixture.Open(t, u.path("out")).Records("metadata", "urn:not-modified:"+site.URL("/docs/"))
	if len(own) != 1 || own[0].Block[9:12] != "304" {
		t.Errorf("the 304's own bytes are kept as %+v", own)
	}
	u.run(exitOK, "check", "out")
	u.run(exitOK, "export", "out", "-o", "out.wacz")
	packed, err := zip.OpenReader(u.path("out.wacz"))
	if err != nil {
		t.Fatal(err)
	}
	defer packed.Close()
	for _, name := range []string{"indexes/wayback.cdx.gz", "logs/crawl.jsonl"} {
		if _, err := fs.Stat(packed, name); err != nil {
			t.Error(err)
		}
	}
}

func TestTheFirstReleasesFilesAreRestatedForPywb(t *testing.T) {
	u := newUser(t)
	if err := os.CopyFS(u.path("old"), os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	u.run(exitOK, "export", "old", "-o", "old.warc.gz")
	u.run(exitOK, "check", "old.warc.gz")
	before, after := fixture.RecordsIn(t, u.glob("old/archive/*.warc.gz")...), fixture.RecordsIn(t, u.path("old.warc.gz"))
	if revisits := wantFitForPywb(t, after); revisits == 0 || len(after) != len(before) {
		t.Errorf("%d of %d records are there, %d of them revisits", len(after), len(before), revisits)
	}
}

func TestAnIndexIsSortedAndCanBeDeduplicatedAgainst(t *testing.T) {
	u := newUser(t)
	site := recrawled(u)
	for _, name := range []string{"old.cdxj", "old.cdx"} {
		u.run(exitOK, "export", "out", "-o", name)
		if lines := strings.Split(strings.TrimSuffix(u.read(name), "\n"), "\n"); !slices.IsSorted(lines) {
			t.Errorf("%s is not sorted", name)
		}
		wantText(t, u.read(name), ")/docs 2", ")/docs/more?__wb_method=post&page=2 2", "warc/revisit")
	}
	sum := sha1.Sum([]byte("// " + fixture.Prose("script")))
	u.write("other.cdx", "\ufeff CDX N b a m s k r M S V g\r\n\r\nkey 20200102030405 "+site.URL("/sized.js")+" text/javascript 200 "+
		base32.StdEncoding.EncodeToString(sum[:])+" - - 1 0 a.warc.gz\r\n")
	for i, name := range []string{"old.cdxj", "old.cdx", "other.cdx"} {
		dir := fmt.Sprint("new", i)
		u.run(exitOK, quickCrawl(site.URL("/docs/"), "-o", dir, "--dedupe-from", name)...).says("2 pages: 2 complete.")
		revisits := fixture.Open(t, u.path(dir)).Records("revisit", site.URL("/sized.js"))
		if len(revisits) != 1 || revisits[0].Header.Get("WARC-Refers-To-Date") == "" {
			t.Errorf("against %s, the script is stored as %+v", name, revisits)
		}
		u.run(exitOK, "check", dir).says("--dedupe-from")
	}
	u.write("bad.cdxj", u.read("old.cdxj")+"some words\n")
	u.run(exitCouldNotRun, quickCrawl(site.URL("/docs/"), "-o", "bad", "--dedupe-from", "bad.cdxj")...).says("bad.cdxj:", "copal export")
}

func TestASignedWACZIsVerifiedAndAForgedOneIsNot(t *testing.T) {
	u := newUser(t)
	recrawled(u)
	key, _ := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	der, _ := x509.MarshalECPrivateKey(key)
	u.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})))
	u.run(exitUsage, "export", "out", "-o", "a.wacz", "--sign", "out/report.json").says("openssl ecparam")
	u.run(exitOK, "export", "out", "-o", "a.wacz", "--sign", "key.pem")
	public, _ := x509.MarshalPKIXPublicKey(&key.PublicKey)
	u.run(exitOK, "check", "a.wacz").says(fmt.Sprintf("Signed by the key with the SHA-256 %x", sha256.Sum256(public)))

	signed, err := zip.OpenReader(u.path("a.wacz"))
	if err != nil {
		t.Fatal(err)
	}
	defer signed.Close()
	list, _ := fs.ReadFile(signed, "datapackage.json")
	digest, _ := fs.ReadFile(signed, "datapackage-digest.json")
	hashOf := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	forgedList := string(list) + " "
	changed := map[string]string{
		"datapackage.json": forgedList, "datapackage-digest.json": strings.ReplaceAll(string(digest), hashOf(string(list)), hashOf(forgedList)),
	}
	var forged strings.Builder
	out := zip.NewWriter(&forged)
	for _, member := range signed.File {
		if changed[member.Name] == "" {
			_ = out.Copy(member)
			continue
		}
		w, _ := out.Create(member.Name)
		fmt.Fprint(w, changed[member.Name])
	}
	_ = out.Close()
	u.write("forged.wacz", forged.String())
	u.run(exitIncomplete, "check", "forged.wacz").says("the signature does not hold", "1 fault")
}

func TestABagListsEveryFileWithItsDigest(t *testing.T) {
	u := newUser(t)
	recrawled(u)
	u.run(exitOK, "export", "out", "-o", "bag", "--bag")
	listed, size := 0, 0
	for line := range strings.Lines(u.read("bag/manifest-sha256.txt") + u.read("bag/tagmanifest-sha256.txt")) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if content := u.read("bag/" + name); fmt.Sprintf("%x", sha256.Sum256([]byte(content))) != sum {
			t.Errorf("%s does not have its digest", name)
		} else if strings.HasPrefix(name, "data/") {
			listed, size = listed+1, size+len(content)
		}
	}
	if files := u.glob("bag/data/*/*"); len(files) != listed || len(u.glob("bag/data/archive/*.warc.gz")) != 2 {
		t.Errorf("%d files are listed, of %q", listed, files)
	}
	wantText(t, u.read("bag/bag-info.txt"), fmt.Sprintf("Payload-Oxum: %d.%d\n", size, listed))
	u.run(exitCouldNotRun, "export", "out", "-o", "bag", "--bag").says("new or empty")
}

func TestExtractWritesOrdinaryFilesUnderSafeNames(t *testing.T) {
	u := newUser(t)
	pdf := fixture.With("%PDF-1.4", "Content-Type", "application/pdf")
	site := fixture.Serve(t, fixture.Files{
		"/": `<a href=/get.php?id=1>1</a><a href=/a.pdf>2</a><a href=/a.pdf/b.pdf>3</a><a href="/..%2F..%2F-rf%0A%3Bx.pdf">4</a>` +
			`<a href=/con.pdf>5</a><img src=/logo.png>`,
		"/get.php": pdf, "/a.pdf": pdf, "/a.pdf/b.pdf": pdf, "/../../-rf\n;x.pdf": pdf, "/con.pdf": pdf,
	})
	u.run(exitOK, quickCrawl(site.URL("/"), "--per-host", "1")...)
	u.run(exitOK, "extract", "out", "-o", "files", "--match", "application/pdf").says("5 files")
	for _, pattern := range []string{"get.php-*.pdf", "rf_x.pdf", "_con.pdf"} {
		if found := u.glob("files/127.0.0.1_*/" + pattern); len(found) != 1 || u.read(found[0][len(u.home):]) != "%PDF-1.4" {
			t.Errorf("%s: found %q among\n%s", pattern, found, u.read("files/_files.csv"))
		}
	}
	u.run(exitCouldNotRun, "extract", "out", "-o", "files").says("not empty")
	u.run(exitIncomplete, "extract", "out", "-o", "none", "--match", "docx").says("Nothing matched")
}
