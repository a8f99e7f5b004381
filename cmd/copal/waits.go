package main

import "github.com/copal-archive/copal/internal/crawl/coordinator"

const maxHostsNamed = 10

func describeWaits(waits []coordinator.HostWait) (lines []string) {
	for _, wait := range waits[:min(len(waits), maxHostsNamed)] {
		lines = append(lines, wait.Describe())
	}
	if len(waits) > maxHostsNamed {
		lines = append(lines, count(len(waits)-maxHostsNamed, "more host")+" waiting")
	}
	return lines
}

// sayGivenUp returns how many URLs are queued on the hosts.
func (o *output) sayGivenUp(hosts []coordinator.HostWait) (queued int) {
	for i, host := range hosts {
		queued += host.Queued
		if i < maxHostsNamed {
			o.say("Gave up on %s, with %s queued: %s.", host.Host, count(host.Queued, "URL"), host.Reason)
		}
	}
	if len(hosts) > 0 {
		o.say("Left on %s: %s. The same command goes on with them, and --outage-wait sets how long it waits.",
			count(len(hosts), "host"), count(queued, "URL"))
	}
	return queued
}
