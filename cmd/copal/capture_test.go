package main

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

const scriptedPage = `<title>Amber</title><script>new Image().src = "/seen" + ".png"</script>`

// withCollection returns a user who has captured one page into "out".
func withCollection(t *testing.T) *user {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{"/": "<title>Amber</title><img src=/picture.png>"})
	u.run(exitOK, "capture", site.URL("/"), "-o", "out", "--mode", "classic")
	return u
}

func (u *user) wantNoTemporaryFiles() {
	u.t.Helper()
	if left, _ := os.ReadDir(u.tmp); len(left) > 0 {
		u.t.Errorf("temporary files are left: %v", left)
	}
}

func TestCaptureLeavesWARCAndWACZAndReport(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{"/": scriptedPage})
	first := u.run(exitOK, "capture", site.URL("/"), site.URL("/"), "-o", "out").says("1 page: 1 complete.", "report.html", "out.wacz")
	if len(first.stdout.Bytes()) > 0 {
		t.Errorf("standard output has %q", &first.stdout)
	}
	fixture.Open(t, u.path("out")).WantWhole(t, site.URL("/seen.png"))
	wantText(t, u.read("out/report.html"), "Amber", "data:image/jpeg;base64,")
	u.wantNoTemporaryFiles()

	u.run(exitOK, "capture", site.URL("/"), "-o", "out", "--mode", "classic")
	if pages := fixture.Open(t, u.path("out")).Pages(); len(pages) != 2 || len(u.glob("out/archive/*.open")) > 0 {
		t.Errorf("a second run left %d versions in %q", len(pages), u.glob("out/archive/*"))
	}
	u.run(exitOK, "check", "out", "out/out.wacz")
}

func TestCaptureObeysItsFlags(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{"/": `<img src=/ad.png><a href=/photo.png>Photo</a>`})
	url := site.URL("/")
	u.run(exitOK, "capture", url, "-o", "out", "--viewport", "500x400", "--mobile", "--language", "nb", "--user-agent", "Library/1",
		"-H", "X-Topics: amber, resin", "--block", `ad\.pn{1,2}g`, "--no-linked-files", "--full-page", "--pdf", "--dom",
		"--operator", "The library", "--page-timeout", "90s", "--response-timeout", "40s", "--max-size", "5MB")
	collection := fixture.Open(t, u.path("out"))
	collection.WantWhole(t, "urn:fullPage:"+url, "urn:pdf:"+url, "urn:dom:"+url)
	wantText(t, collection.Records("request", url)[0].Block, "Accept-Language: nb", "User-Agent: Library/1", "X-Topics: amber, resin")
	wantText(t, collection.Records("warcinfo", "")[0].Block,
		"operator: The library", "viewport=500x400", "mobile=true", "page-timeout=1m30s", "response-timeout=40s", "max-size=5000000")
	wantHits(t, site, 0, "/ad.png", "/photo.png")
}

func TestCaptureSaysWhatFailed(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{"/": "Fine", "/loop": fixture.Redirect("/loop")})
	run := u.run(exitIncomplete, "capture", "--json", "--mode", "classic", "-o", "out", site.URL("/"), site.URL("/loop"))
	outcomes := map[string]archive.Outcome{}
	for _, page := range run.says("1 complete, 1 failed", "redirects in a loop").pages() {
		outcomes[page.URL] = page.Outcome
	}
	if len(outcomes) != 2 || outcomes[site.URL("/")] != archive.Complete || outcomes[site.URL("/loop")] != archive.Failed {
		t.Errorf("--json printed %s", &run.stdout)
	}
	wantText(t, u.read("out/report.html"), "redirects in a loop")
}

func TestCaptureRunsTheGoodLinesOfASeedsFile(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{"/one": "1", "/two": "2"})
	lines := []string{"\ufeff# ours", site.URL("/one"), "", "htp://typo", site.Address() + "/two", "http://[", ""}
	u.write("seeds.txt", strings.Join(lines, "\r\n"))
	args := []string{"capture", "-f", "seeds.txt", "-o", "out", "--mode", "classic"}

	u.run(exitIncomplete, args...).says("2 failed", "--allow-private") // a file's seeds may be anyone's
	if got := site.Requests(); len(got) > 0 {
		t.Errorf("a private address had %+v", got)
	}
	u.run(exitIncomplete, append(args, "--allow-private")...).says("line 4", "line 6", "2 pages: 2 complete.")

	u.write("seeds.csv", "Title;URL\n\"One; the first\";"+site.URL("/one")+"\n")
	u.run(exitOK, "capture", "-f", "seeds.csv", "-o", "out", "--mode", "classic", "--allow-private").says("1 page: 1 complete.")
	u.write("empty.txt", "# nothing\n")
	u.run(exitCouldNotRun, "capture", "-f", "empty.txt", "-o", "out", "--mode", "classic").says("empty.txt has no seeds")
	u.run(exitCouldNotRun, "capture", "-f", "absent.txt", "-o", "out").says("absent.txt")
}

func TestMissingProgramsNameTheirInstallCommands(t *testing.T) {
	u := newUser(t)
	url := fixture.Serve(t, fixture.Files{"/": "Fine"}).URL("/")
	u.run(exitCouldNotRun, "capture", url, "-o", "out", "--chrome", "./absent").says("absent", "--chrome")
	u.run(exitCouldNotRun, "capture", url, "-o", "out", "--chrome", "true").says("did not start as Chrome does")
	u.env = append(u.env, "PATH="+u.home, "COPAL_CHROME=")
	if runtime.GOOS == "linux" { // elsewhere Chrome is found off the PATH too
		u.run(exitCouldNotRun, "capture", url, "-o", "out").says("found no Chrome", "install chromium")
	}
	u.run(exitIncomplete, "setup").says("redis-server", "install")
	u.run(exitOK, "crawl", url, "-o", "out", "--mode", "classic") // which needs neither
	u.wantNoTemporaryFiles()
}

func TestInterruptedCaptureKeepsItsFinishedPages(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{"/done.txt": "Done", "/stuck": `<script src=/stuck.js></script>`, "/stuck.js": fixture.Hang})
	run := u.start("capture", site.URL("/done.txt"), site.URL("/stuck"), "-o", "out")
	fixture.Await(t, "the second page", func() bool { return site.Hits("/stuck.js") > 0 })
	collection := fixture.Open(t, u.path("out"))
	fixture.Await(t, "the first page", func() bool { return len(collection.Pages()) > 0 })
	if err := run.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	run.wait(exitInterrupted).says("1 page: 1 complete.", "report.html", "copal export")
	u.run(exitOK, "check", "out")
	u.wantNoTemporaryFiles()
}
