package ui

import (
	"fmt"
	"slices"

	"github.com/copal-archive/copal/internal/server/jobs"
)

// A rateChart is pages a minute over time, as points within 100 by 30.
type rateChart struct {
	Points    string
	Now, Peak int
}

func chart(history []jobs.Sample) *rateChart {
	const window = 5 // samples, so that a polite crawl is not all spikes
	if len(history) < 2 {
		return nil
	}
	rates := make([]float64, len(history))
	for i := 1; i < len(history); i++ {
		from, to := history[max(0, i-window)], history[i]
		rates[i] = max(0, float64(to.Done-from.Done)) / max(to.Time.Sub(from.Time).Minutes(), 1e-3)
	}
	rates[0] = rates[1]
	last := len(history) - 1
	c := &rateChart{Now: int(rates[last]), Peak: int(slices.Max(rates))}
	start := history[0].Time
	for i, rate := range rates {
		x := 100 * history[i].Time.Sub(start).Seconds() / history[last].Time.Sub(start).Seconds()
		y := 29 - 27*rate/float64(c.Peak+1)
		c.Points += fmt.Sprintf("%.1f,%.1f ", x, y)
	}
	return c
}
