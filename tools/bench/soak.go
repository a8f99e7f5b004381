//go:build linux

package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
)

// soak prints, for each fifth of two long crawls, the median of what Copal and its Chromes hold.
func soak() {
	const parts = 5
	fmt.Print("| Crawl | Pages done | Memory, MB | Descriptors | Goroutines |")
	fmt.Print(" Chrome's memory, MB | Chrome's descriptors | Chrome's processes |\n|---|---|---|---|---|---|---|---|\n")
	for _, mode := range []string{"classic", "browser"} {
		s := site{pages: map[string]int{"classic": 100_000, "browser": 3000}[mode], mixed: mode == "browser"}.start()
		samples, stop, stopped := make([][][]float64, parts), make(chan struct{}), make(chan struct{})
		go func() {
			defer close(stopped)
			for {
				select {
				case <-stop:
					return
				case <-time.After(time.Second):
				}
				if done, values := sample(); done > 0 && done < s.pages {
					samples[done*parts/s.pages] = append(samples[done*parts/s.pages], values)
				}
			}
		}()
		measure(contains("out", s.wanted(0, s.pages)), copal, append(crawlArgs(s, mode), "--metrics", "127.0.0.1:0")...)
		close(stop)
		<-stopped
		s.Close()
		for i, part := range samples {
			fmt.Printf("| %s | up to %d |", mode, (i+1)*s.pages/parts)
			for column := range part[0] {
				slices.SortFunc(part, func(a, b []float64) int { return int(a[column] - b[column]) })
				fmt.Printf(" %.0f |", part[len(part)/2][column])
			}
			fmt.Println()
		}
	}
}

// sample returns no pages done unless a crawl is running.
func sample() (done int, values []float64) {
	var metrics string
	var memory, descriptors, processes float64
	for _, p := range fixture.Descendants(os.Getpid()) {
		dir := fmt.Sprint("/proc/", p.ID)
		if p.Name == "copal" {
			log, _ := os.ReadFile(dir + "/cwd/log") // it may just have ended
			_, metrics = fixture.Get(string(regexp.MustCompile(`http://\S+/metrics`).Find(log[:min(len(log), 200)])))
		} else if strings.Contains(p.Name, "chrom") {
			usage, _ := os.ReadFile(dir + "/smaps_rollup")
			open, _ := os.ReadDir(dir + "/fd")
			memory += metric(string(usage), "Pss:") * 1024 / 1e6
			descriptors += float64(len(open))
			processes++
		}
	}
	return int(metric(metrics, "copal_pages_done")), []float64{
		metric(metrics, "process_resident_memory_bytes") / 1e6, metric(metrics, "process_open_fds"), metric(metrics, "go_goroutines"),
		memory, descriptors, processes,
	}
}

// metric returns the number that follows a name at the start of a line.
func metric(text, name string) (value float64) {
	if found := regexp.MustCompile(`(?m)^` + name + `\s+(\S+)`).FindStringSubmatch(text); found != nil {
		value, _ = strconv.ParseFloat(found[1], 64)
	}
	return value
}
