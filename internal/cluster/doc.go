// Package cluster is the protocol between a crawl's coordinator and its workers, with both of its ends.
//
// The coordinator uses a [Dispatcher], and each worker runs [Work]. While they live, the coordinator publishes
// its [CrawlConfig] and each worker its [Heartbeat]. The coordinator's [Leases] list the tasks and the files
// that are with workers; whatever no heartbeat lists any longer is reclaimed. Redis holds no lasting state.
// See docs/cluster.md.
package cluster
