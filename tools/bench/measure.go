//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/copal-archive/copal/archive"
)

// A cost is what one run of a program took, with all that it started.
type cost struct {
	wall, cpu float64 // seconds
	memory    float64 // MB, at the peak of the program itself
}

// measure runs a program in a new directory, and shows check what it has left there.
func measure(check func(dir string) error, program string, args ...string) cost {
	return measureAllowing(nil, check, program, args...)
}

// measureAllowing takes some exit statuses for success.
func measureAllowing(statuses []int, check func(dir string) error, program string, args ...string) cost {
	dir := must(os.MkdirTemp("", "bench"))
	defer func() { _ = os.RemoveAll(dir) }()
	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	log := must(os.Create(dir + "/log"))
	defer log.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	syscall.Sync() // or this run would pay for the last one's writes

	before, began := childrenCPU(), time.Now()
	must(0, cmd.Start())
	peak := make(chan float64)
	go func() { peak <- peakMemory(cmd.Process.Pid) }()
	err := cmd.Wait()
	wall, memory := time.Since(began), <-peak
	for orphan := 1; orphan > 0; { // Chrome's processes come to us, and count once they are waited for
		orphan, _ = syscall.Wait4(-1, nil, 0, nil)
	}
	spent := childrenCPU() - before
	if err == nil || slices.Contains(statuses, cmd.ProcessState.ExitCode()) {
		err = check(dir)
	}
	if err != nil {
		output := must(os.ReadFile(log.Name()))
		fail(fmt.Errorf("%s %.10q: %w\n%s", program, args, err, output[max(0, len(output)-2000):]))
	}
	return cost{wall.Seconds(), spent.Seconds(), memory}
}

// peakMemory watches a process to its end. The metric that wait gives would include this one's, from before the exec.
func peakMemory(id int) (megabytes float64) {
	for ; ; <-time.After(20 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", id))
		kibibytes := metric(string(status), "VmHWM:")
		if kibibytes == 0 {
			return megabytes
		}
		megabytes = kibibytes * 1024 / 1e6
	}
}

func childrenCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// contains returns a check that the archives at a path have a complete response from each URL.
func contains(path string, urls []string) func(string) error {
	return func(dir string) error {
		stored, err := archive.ReadAll(context.Background(), []string{dir + "/" + path}, archive.ReadOptions{})
		if err != nil {
			return err
		}
		defer stored.Close()
		for _, url := range urls {
			entries, err := stored.Lookup(url)
			if !slices.ContainsFunc(entries, func(e archive.Entry) bool { return e.Status == 200 && e.Truncated == "" }) {
				return fmt.Errorf("%s was not captured (%v)", url, err)
			}
		}
		return nil
	}
}

// pairs are runs of two programs in turn.
type pairs [][2]cost

func alternate(times int, first, second func() cost) (p pairs) {
	for range times {
		p = append(p, [2]cost{first(), second()})
	}
	return p
}

func (p pairs) median(of func(first, second cost) float64) float64 {
	var values []float64
	for _, pair := range p {
		values = append(values, of(pair[0], pair[1]))
	}
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

// of returns the median of a metric for each program, and of the first's over the second's.
func (p pairs) of(metric func(cost) float64) (first, second, ratio float64) {
	return p.median(func(a, _ cost) float64 { return metric(a) }), p.median(func(_, b cost) float64 { return metric(b) }),
		p.median(func(a, b cost) float64 { return metric(a) / metric(b) })
}
