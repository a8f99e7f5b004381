package politeness

// A hostHeap is a heap.Interface whose hosts know their place in it.
type hostHeap struct {
	hosts []*host
	less  func(a, b *host) bool
}

func (p *hostHeap) first() *host {
	if len(p.hosts) == 0 {
		return nil
	}
	return p.hosts[0]
}

func (p *hostHeap) Len() int           { return len(p.hosts) }
func (p *hostHeap) Less(i, j int) bool { return p.less(p.hosts[i], p.hosts[j]) }

func (p *hostHeap) Swap(i, j int) {
	p.hosts[i], p.hosts[j] = p.hosts[j], p.hosts[i]
	p.hosts[i].index, p.hosts[j].index = i, j
}

func (p *hostHeap) Push(x any) {
	h := x.(*host)
	h.heap, h.index = p, len(p.hosts)
	p.hosts = append(p.hosts, h)
}

func (p *hostHeap) Pop() any {
	last := len(p.hosts) - 1
	h := p.hosts[last]
	p.hosts[last] = nil
	p.hosts = p.hosts[:last]
	h.heap = nil
	return h
}
