package main

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/copal-archive/copal/internal/fixture"
)

func (u *user) worker(redisURL string, more ...string) *invocation {
	return u.start(append([]string{"worker", "--redis", redisURL, "--json"}, more...)...)
}

func TestACrawlOnWorkersWithAnS3Store(t *testing.T) {
	u := newUser(t)
	url := fixture.RedisURL(fixture.StartRedis(t).Address)
	u.env = append(u.env, fixture.S3Env(fixture.StartS3(t))...)
	site := fixture.Serve(t, listingSite(30, nil))
	site.Add(fixture.Files{"/3": `<link rel=stylesheet href=/site.css><script>new Image().src = "/by" + "script.png"</script>`})
	args := quickCrawl(site.URL("/"), "--mode", "auto", "--redis", url, "--store", "s3://warcs/listing")

	first := u.worker(url)
	u.run(exitOK, append(args, "--workers", "0")...).says("31 complete")
	first.drain(exitOK)
	if local := u.glob("out/archive/*"); len(local) > 0 {
		t.Errorf("the collection's directory has %q", local)
	}

	// Another worker stores nothing that the first has, and the coordinator's own files go to the store too.
	second, began := u.worker(url), time.Now()
	u.run(exitOK, append(args, "--workers", "0", "--recrawl")...).says("31 complete")
	second.drain(exitOK)
	u.run(exitOK, append(args, "--recrawl", "--redis", "", "--wacz")...).says("31 complete")
	if local := u.glob("out/archive/*"); len(local) > 0 || len(second.pages()) != 31 {
		t.Errorf("the directory has %q, and the second worker took %d pages", local, len(second.pages()))
	}
	for line := range strings.Lines(u.read("out/crawl.jsonl")) {
		var fetch struct {
			Time    time.Time
			Status  int
			Revisit bool
		}
		err := json.Unmarshal([]byte(line), &fetch)
		if err != nil || fetch.Time.After(began) && fetch.Status == http.StatusOK && !fetch.Revisit {
			t.Errorf("stored again (%v): %s", err, line)
		}
	}
	u.run(exitOK, "check", "out", "out/out.wacz")
	u.run(exitOK, "check", "out", "--reindex")
	u.run(exitOK, "qa", "out", "--mode", "auto").says(" 0 gaps")
	u.run(exitCouldNotRun, append(args, "-o", "other")...).says("belongs to another collection")
	u.wantNoTemporaryFiles()
}

// redisOverTLS starts one whose certificate is in cert.pem.
func (u *user) redisOverTLS() (url string, server *fixture.Redis) {
	t := u.t
	var certified *httptest.Server
	fixture.ServeTLS(t, nil, func(s *httptest.Server) { certified = s }) // its certificate is for 127.0.0.1
	key, _ := x509.MarshalPKCS8PrivateKey(certified.TLS.Certificates[0].PrivateKey)
	u.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	u.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw})))
	server = fixture.StartRedis(t, u.path("cert.pem"), u.path("key.pem"))
	return "rediss://:sesame@" + server.Address, server
}

func TestARedisThatClosesIdleConnectionsIsNotLost(t *testing.T) {
	u := newUser(t)
	url, server := u.redisOverTLS()
	server.Restart("--timeout", "1")
	u.env = append(u.env, "SSL_CERT_FILE="+u.path("cert.pem"))
	site := serveFlatSite(t, 2)
	worker := u.worker(url, "--workers", "0")
	said := u.run(exitOK, quickCrawl(site.URL("/"), "--redis", url, "--workers", "0", "--delay", "3s", "--no-sitemaps")...).stderr.String()
	if said += worker.drain(exitOK).stderr.String(); strings.Contains(said, "lost") {
		t.Error(said)
	}
	wantHits(t, site.Site, 2, "/p")
}

func TestPolitenessHoldsAcrossWorkersOverTLS(t *testing.T) {
	u := newUser(t)
	url, _ := u.redisOverTLS()
	u.run(exitCouldNotRun, "worker", "--redis", url).says("certificate")
	u.env = append(u.env, "SSL_CERT_FILE="+u.path("cert.pem"))
	said := u.run(exitCouldNotRun, "worker", "--redis", strings.Replace(url, "sesame", "barley", 1)).stderr.String()
	if strings.Contains(said, "barley") {
		t.Errorf("the password is in: %s", said)
	}

	var last atomic.Pointer[time.Time]
	const delay = 40 * time.Millisecond
	site := fixture.Serve(t, fixture.Files{"/": html(func(r *http.Request) string {
		if before := last.Swap(new(time.Now())); before != nil && time.Since(*before) < delay {
			t.Errorf("a page came %v after the last", time.Since(*before))
		}
		return fixture.Prose(r.URL) + fmt.Sprintf(`<a href=?%d></a><a href=?%d></a>`, min(2*number(r), 60), min(2*number(r)+1, 60))
	})})
	workers := []*invocation{u.worker(url, "--workers", "0"), u.worker(url, "--workers", "0")}
	u.run(exitOK, quickCrawl(site.URL("/?1"), "--redis", url, "--workers", "0", "--per-host", "1", "--delay", delay.String())...)
	wantHits(t, site, 60, "/")
	if took := len(workers[0].drain(exitOK).pages()) + len(workers[1].drain(exitOK).pages()); took != 60 {
		t.Errorf("the workers took %d pages", took)
	}
}

// endless is a site whose pages each take a moment, and lead to more.
func endless(t *testing.T) *fixture.Site {
	return fixture.Serve(t, fixture.Files{"/": html(func(r *http.Request) string {
		<-time.After(300 * time.Millisecond)
		links := ""
		for i := range 20 {
			links += fmt.Sprintf(`<a href=?%d></a>`, 20*number(r)+i)
		}
		return fixture.Prose(r.URL) + links
	})})
}

func TestCrawlsShareAWorkerAndACuratorGoesFirst(t *testing.T) {
	u := newUser(t)
	url := fixture.RedisURL(fixture.StartRedis(t).Address)
	sites, metrics := []*fixture.Site{endless(t), endless(t)}, "127.0.0.1:"+fixture.FreePort(t)
	common := []string{"--redis", url, "--workers", "0", "--mode", "classic"}
	crawls := []*invocation{
		u.start(append(quickCrawl(sites[0].URL("/?1"), "--per-host", "500", "--metrics", metrics, "--log-format", "json"), common...)...),
		u.start(append(quickCrawl(sites[1].URL("/?1"), "--per-host", "40", "-o", "second"), common...)...),
	}
	awaitResponse := func(address, path string, status int, text string) {
		t.Helper()
		fixture.Await(t, path+" to say "+text, func() bool {
			got, body := fixture.Get("http://" + address + path)
			return got == status && strings.Contains(body, text)
		})
	}
	awaitResponse(metrics, "/healthz", http.StatusServiceUnavailable, "no worker")
	workerMetrics := "127.0.0.1:" + fixture.FreePort(t)
	worker := u.worker(url, "--workers", "0", "--metrics", workerMetrics)
	fixture.Await(t, "both crawls", func() bool { return min(sites[0].Hits("/"), sites[1].Hits("/")) > 50 })
	before := []int{sites[0].Hits("/"), sites[1].Hits("/")}
	awaitResponse(metrics, "/metrics", http.StatusOK, "copal_workers 1")
	awaitResponse(workerMetrics, "/metrics", http.StatusOK, `copal_pages_total{outcome="complete",route="classic"}`)
	awaitResponse(workerMetrics, "/healthz", http.StatusOK, "ok")

	page := fixture.Serve(t, fixture.Files{"/": "Urgent"})
	u.run(exitOK, append([]string{"capture", page.URL("/"), "-o", "single"}, common...)...).says("1 complete", "single.wacz")
	fixture.Await(t, "more pages", func() bool { return sites[0].Hits("/")+sites[1].Hits("/") > before[0]+before[1]+400 })
	if shares := []int{sites[0].Hits("/") - before[0], sites[1].Hits("/") - before[1]}; slices.Max(shares) > 2*slices.Min(shares) {
		t.Errorf("the crawls got %v pages", shares)
	}

	worker.drain(exitOK)
	for i, dir := range []string{"out", "second"} {
		crawls[i].drain(exitInterrupted)
		if stored := len(fixture.Open(t, u.path(dir)).Pages()); stored != sites[i].Hits("/") {
			t.Errorf("after the drain, %d of %d pages are stored", stored, sites[i].Hits("/"))
		}
	}
	for line := range strings.Lines(crawls[0].stderr.String()) {
		if !json.Valid([]byte(line)) {
			t.Fatalf("no JSON: %s", line)
		}
	}
}

func TestAWorkerOfAnotherVersionIsRefused(t *testing.T) {
	u := newUser(t)
	address := fixture.StartRedis(t).Address
	client := redis.NewClient(&redis.Options{Addr: address, Password: "sesame"})
	defer client.Close()
	post := func(registry string) {
		client.Set(t.Context(), "copal:{board."+registry+"}:future", "99\n{}", 0)
		client.SAdd(t.Context(), "copal:{board."+registry+"}", "future")
	}
	post("crawls")
	u.worker(fixture.RedisURL(address), "--workers", "0").wait(exitCouldNotRun).says("refused", "run the same release")
	post("workers")
	u.run(exitOK, quickCrawl(chain(t, 2).URL("/0"), "--redis", fixture.RedisURL(address))...).says("a worker is refused", "2 complete")
}

func TestAWorkerUsesItsOwnProfile(t *testing.T) {
	u, c := newUser(t), newMemberSite(t, 3)
	server := fixture.StartRedis(t)
	url := fixture.RedisURL(server.Address)
	u.logIn(c)
	var traffic fixture.Log
	monitor, err := net.Dial("tcp", server.Address)
	if err != nil {
		t.Fatal(err)
	}
	defer monitor.Close()
	fmt.Fprint(monitor, "AUTH sesame\r\nMONITOR\r\n")
	go func() { _, _ = io.Copy(&traffic, monitor) }()

	withoutProfile := u.worker(url, "--workers", "0")
	run := u.start(quickCrawl(c.URL("/club/"), "--redis", url, "--workers", "0", "--profile", "me.json", "--exclude", "board")...)
	fixture.Await(t, "the complaint", func() bool { return strings.Contains(run.stderr.String(), "this worker has no --profile") })
	withoutProfile.drain(exitOK)
	withProfile := u.worker(url, "--workers", "0", "--profile", "me.json")
	run.wait(exitOK).says("5 complete")
	withProfile.drain(exitOK)
	wantText(t, traffic.String(), "/club/page")
	u.write("out/redis.txt", traffic.String())
	wantNowhere(t, u.path("out"), c.secrets()...)
}
