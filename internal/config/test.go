package config

import (
	"cmp"
	"time"
)

// The budget of a test crawl.
const (
	TestPages = 100
	TestTime  = time.Minute
	testBytes = 100e6
)

// ForTest returns the crawl within a small budget. It runs on this machine, and writes only to dir.
func (c *Crawl) ForTest(dir string) *Crawl {
	test := *c
	test.Output = dir
	test.Cluster = Cluster{MinFree: c.MinFree}
	test.DedupeFrom = nil
	test.Refresh, test.RefreshMax, test.Recrawl = 0, 0, false
	test.Limit = min(cmp.Or(c.Limit, TestPages), TestPages)
	test.LimitTime = min(cmp.Or(c.LimitTime, TestTime), TestTime)
	test.LimitSize = min(cmp.Or(c.LimitSize, testBytes), testBytes)
	test.MaxSize = min(cmp.Or(c.MaxSize, testBytes), testBytes)
	test.MaxMedia = min(cmp.Or(c.MaxMedia, testBytes), testBytes)
	test.OutageWait = 0
	if c.Idle() {
		test.Workers = nil
	}
	return &test
}
