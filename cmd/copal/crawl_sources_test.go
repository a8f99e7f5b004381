package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
)

func TestFTPSeedsAndLinks(t *testing.T) {
	u := newUser(t)
	if err := os.MkdirAll(u.path("ftp/pub/old maps"), 0o755); err != nil {
		t.Fatal(err)
	}
	u.write("ftp/pub/read me.txt", "amber")
	u.write("ftp/pub/old maps/<1900>#.bin", "\x00\r\n\xff")
	u.write("ftp/report.pdf", "%PDF-1.4")
	root := fixture.StartFTP(t, u.path("ftp"))
	u.run(exitOK, quickCrawl(root+"/pub/")...).says("3 pages: 3 complete.")
	stored := fixture.Open(t, u.path("out"))
	for url, want := range map[string]string{"/pub/read%20me.txt": "amber", "/pub/old%20maps/%3C1900%3E%23.bin": "\x00\r\n\xff"} {
		if records := stored.Records("resource", root+url); len(records) != 1 || records[0].Block != want {
			t.Errorf("%s is stored as %+v", url, records)
		}
	}
	wantText(t, stored.Records("resource", "urn:ftp-dialogue:"+root+"/pub/")[0].Block, "USER anonymous", "226 ")
	u.run(exitOK, "check", "out")
	u.run(exitOK, "qa", "out", "--mode", "classic").says("3 pages replayed: 0 gaps")
	u.run(exitIncomplete, "capture", root+"/none", root+"/a%0D%0ADELE%20report.pdf", "-o", "none", "--mode", "classic").says("2 failed")

	site := fixture.Serve(t, fixture.Files{"/": fixture.Prose() + "<a href=" + root + "/report.pdf>Report</a>"})
	if page := u.run(exitOK, "capture", site.URL("/"), "-o", "guarded", "--mode", "classic", "--json").pages()[0]; len(page.Problems) != 1 ||
		!strings.Contains(page.Problems[0].Reason, "private address") {
		t.Errorf("the guard has let a link through: %+v", page)
	}
	u.run(exitOK, "capture", site.URL("/"), "-o", "linked", "--mode", "classic", "--allow-private")
	fixture.Open(t, u.path("linked")).WantWhole(t, root+"/report.pdf")
}

func TestEachHostHasOneDNSRecord(t *testing.T) {
	u := newUser(t)
	site := serveFlatSite(t, 3)
	u.run(exitOK, quickCrawl(strings.Replace(site.URL("/"), "127.0.0.1", "localhost", 1))...)
	records := fixture.Open(t, u.path("out")).Records("resource", "dns:localhost")
	if len(records) != 1 || records[0].Header.Get("Content-Type") != "text/dns" {
		t.Fatalf("got %+v", records)
	}
	wantText(t, records[0].Block, "\nlocalhost.\t60\tIN\tA\t127.0.0.1\n")
	u.run(exitOK, "check", "out")
}

func TestARepositoryIsHarvestedByOAIPMH(t *testing.T) {
	u := newUser(t)
	var mu sync.Mutex
	var asked []string
	var refusedAt time.Time
	site := fixture.Serve(t, fixture.Files{"/item": html(func(r *http.Request) string { return fixture.Prose(number(r)) })})
	record := func(n int, status string) string {
		return fmt.Sprintf(`<record><header %s><identifier>oai:test:%d</identifier><datestamp>2026-03-0%[2]d</datestamp></header><metadata>`+
			`<o:dc xmlns:o="o" xmlns:dc="d"><dc:identifier>ISBN 1</dc:identifier><dc:identifier> %s </dc:identifier></o:dc></metadata></record>`,
			status, n, site.URL(fmt.Sprint("/item?", n)))
	}
	site.Add(fixture.Files{"/oai": func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		asked = append(asked, r.URL.RawQuery)
		list := record(1, "") + record(2, `status="deleted"`) + "<resumptionToken>a b&amp;c</resumptionToken>"
		switch token := r.FormValue("resumptionToken"); {
		case r.FormValue("from") != "":
			list = record(4, "")
		case token != "" && refusedAt.IsZero():
			refusedAt = time.Now()
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		case token == "a b&c" && time.Since(refusedAt) >= 2*time.Second:
			list = record(3, "") + "<resumptionToken/>"
		}
		fmt.Fprintf(w, `<?xml version="1.0" encoding="UTF-8"?><OAI-PMH><ListRecords>%s</ListRecords></OAI-PMH>`, list)
	}})
	args := quickCrawl("--oai-pmh", site.URL("/oai?set=maps"))
	u.run(exitOK, args...).says("2 pages: 2 complete.")
	u.run(exitOK, append(args, "--recrawl")...).says("/item?4", "3 pages: 3 complete.")
	const more = "resumptionToken=a%20b%26c&verb=ListRecords "
	const first = "metadataPrefix=oai_dc&set=maps&verb=ListRecords "
	if got := strings.Join(asked, " ") + " "; got != first+more+more+"from=2026-03-02&"+first {
		t.Errorf("the repository was asked: %s", got)
	}
	u.run(exitIncomplete, quickCrawl("-o", "wrong", "--oai-pmh", site.URL("/item"))...).says("base URL")
}

func TestWhatABlockListBlocksIsListedAndIsNoGap(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{
		"/": fixture.Prose() + `<img src=/own.png><script src=/ads/show.js></script><script>new Image().src = "//tracker.test/p.png"</script>`,
	})
	u.write("easy.txt", "[Adblock Plus 2.0]\n/ads/*$script\n")
	u.write("hosts", "0.0.0.0 tracker.test\n")
	page := u.run(exitOK, "capture", site.URL("/"), "-o", "out", "--json", "--block-list", "easy.txt", "--block-list", "hosts").pages()[0]
	wantText(t, fmt.Sprint(page.Problems), "blocked by the list easy.txt (/ads/*$script)", "blocked by the list hosts (tracker.test)")
	wantHits(t, site, 0, "/ads/show.js")
	u.run(exitOK, "qa", "out").says(" 0 gaps")

	redis := fixture.RedisURL(fixture.StartRedis(t).Address)
	worker := u.worker(redis, "--workers", "0")
	u.run(exitOK, quickCrawl(site.URL("/"), "-o", "shared", "--redis", redis, "--workers", "0", "--block-list", "easy.txt")...)
	worker.drain(exitOK)
	wantHits(t, site, 0, "/ads/show.js")

	u.write("bad.txt", "ads.test\nMy list\n")
	u.run(exitUsage, "capture", site.URL("/"), "-o", "bad", "--block-list", "bad.txt").says("bad.txt:2:")
}

func TestFilesSayWhereTheyCameFromAndCommandsHearOfThem(t *testing.T) {
	u := newUser(t)
	site := serveFlatSite(t, 6)
	u.write("seeds.txt", site.URL("/"))
	args := quickCrawl("-f", "seeds.txt", "--allow-private", "--scope", "subdomains", "--contact", "https://library.test/bot",
		"--warc-prefix", "NLX-2026", "--warc-size", "5KB", "-o", "o u;t",
		"--on-file", `test -f "$COPAL_FILE" && echo "$COPAL_FILE" >>heard`, "--on-finish", `echo "end $COPAL_STATUS" >>heard`)
	u.run(exitOK, args...)
	files := u.glob("o u;t/archive/NLX-2026-*.warc.gz")
	if heard := u.read("heard"); len(files) < 3 || heard != strings.Join(files, "\n")+"\nend 0\n" {
		t.Errorf("of %q, the commands heard:\n%s", files, heard)
	}
	wantText(t, fixture.Open(t, filepath.Dir(filepath.Dir(files[0]))).Records("warcinfo", "")[0].Block,
		"seeds: "+site.URL("/"), "seeds-file: seeds.txt", "scope: subdomains", "robots: obey", "login: false", "(+https://library.test/bot)")
	u.run(exitIncomplete, append(args, "--on-finish", "exit 7")...).says("--on-finish failed", "7")
	u.run(exitUsage, append(args, "--warc-prefix", "../x")...).says("letters and digits")
}
