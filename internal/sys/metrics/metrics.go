// Package metrics serves a process's health and its Prometheus metrics.
package metrics

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// A Monitor is safe for concurrent use.
type Monitor struct {
	registry *prometheus.Registry
	pages    *prometheus.CounterVec
	seconds  *prometheus.HistogramVec

	mu         sync.Mutex
	gauges     map[string]prometheus.Gauge
	problem    string
	notes      []string
	lastReport time.Time
}

// maxReportAge is how long a process may go without a Report before it counts as hung.
const maxReportAge = time.Minute

// New returns a monitor that has the Go runtime's and the process's metrics besides Copal's.
func New() *Monitor {
	m := &Monitor{
		registry: prometheus.NewRegistry(), gauges: map[string]prometheus.Gauge{}, problem: "starting",
		pages: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "copal_pages_total", Help: "Pages captured."}, []string{"outcome", "route"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "copal_page_seconds", Help: "The time that pages took.", Buckets: prometheus.ExponentialBuckets(0.01, 3, 10),
		}, []string{"route"}),
	}
	m.registry.MustRegister(m.pages, m.seconds, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Page counts a captured page.
func (m *Monitor) Page(outcome, route string, seconds float64) {
	m.pages.WithLabelValues(outcome, route).Inc()
	m.seconds.WithLabelValues(route).Observe(seconds)
}

// A Gauge is the metric copal_NAME.
type Gauge struct {
	Name, Help string
	Value      int64
}

// Report sets the process's health and gauges: problem is "" if all is well.
func (m *Monitor) Report(problem string, gauges ...Gauge) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.problem, m.lastReport = problem, time.Now()
	for _, g := range gauges {
		if m.gauges[g.Name] == nil {
			m.gauges[g.Name] = prometheus.NewGauge(prometheus.GaugeOpts{Name: "copal_" + g.Name, Help: g.Help})
			m.registry.MustRegister(m.gauges[g.Name])
		}
		m.gauges[g.Name].Set(float64(g.Value))
	}
}

// SetNotes gives the lines that follow "ok": trouble that is not the process's own, and that a restart would not help.
func (m *Monitor) SetNotes(notes []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.notes = notes
}

func (m *Monitor) health(w http.ResponseWriter, _ *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.problem != "":
		http.Error(w, m.problem, http.StatusServiceUnavailable)
	case time.Since(m.lastReport) > maxReportAge:
		http.Error(w, "no status report for "+time.Since(m.lastReport).Round(time.Second).String(), http.StatusServiceUnavailable)
	default:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintln(w, "ok")
		for _, note := range m.notes {
			fmt.Fprintln(w, note)
		}
	}
}

// Serve answers at /metrics and /healthz until stop is called.
func (m *Monitor) Serve(ctx context.Context, address string) (bound net.Addr, stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, nil, fmt.Errorf("%w (choose another address with --metrics)", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", m.health)
	server := &http.Server{Handler: mux, ReadTimeout: time.Minute, WriteTimeout: time.Minute}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	return listener.Addr(), func() { _ = server.Close(); serving.Wait() }, nil
}
