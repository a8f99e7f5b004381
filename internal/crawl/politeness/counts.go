package politeness

import (
	"cmp"
	"slices"
)

// A HostQueue counts a host's pages.
type HostQueue struct {
	Host    string `json:"host"`
	Queued  int    `json:"queued"`
	Running int    `json:"running"`
}

// Queued counts the pages that wait, on all hosts.
func (s *Schedule) Queued() int { return s.queued }

// AllBlocked reports whether no page waits, except on hosts that are blocked or given up.
func (s *Schedule) AllBlocked() bool { return s.queued == s.blocked }

// Running counts the pages in flight on a host that Next has returned.
func (s *Schedule) Running(name string) int { return s.hosts[name].running }

// Started counts the pages that a host that Next has returned has started since it was last idle.
func (s *Schedule) Started(name string) int { return s.hosts[name].started }

// LongestQueues looks at only so many hosts, since it runs every second.
func (s *Schedule) LongestQueues() (queues []HostQueue) {
	const examined, shown = 10_000, 20
	for _, h := range s.hosts {
		queues = append(queues, HostQueue{h.name, h.queued, h.running})
		if len(queues) == examined {
			break
		}
	}
	slices.SortFunc(queues, func(a, b HostQueue) int { return cmp.Or(b.Queued-a.Queued, cmp.Compare(a.Host, b.Host)) })
	return slices.Clone(queues[:min(len(queues), shown)])
}
