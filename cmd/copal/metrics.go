package main

import (
	"context"

	"github.com/copal-archive/copal/internal/sys/metrics"
)

type metricsFlag struct {
	Metrics string `group:"Cluster" placeholder:"HOST:PORT" help:"Serve /metrics and /healthz here."`
}

func (f metricsFlag) startMetrics(ctx context.Context, out *output) (_ *metrics.Monitor, stop func(), err error) {
	m := metrics.New()
	if f.Metrics == "" {
		return m, func() {}, nil
	}
	bound, stop, err := m.Serve(ctx, f.Metrics)
	if err == nil {
		out.say("Metrics: http://%s/metrics", bound)
	}
	return m, stop, err
}
