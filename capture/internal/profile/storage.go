package profile

import (
	"maps"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// maxTokenSize, in bytes, is about as much as a server takes in one header field.
const maxTokenSize = 8 << 10

// Storage returns the web storage that pages are given, by origin.
//
// A site that knows the login by its cookies is given no item that is too large to be a token. Such an item is a cache,
// as of scripts or translations. With it, the page would not ask for what a reader of the archive needs.
func (p *Profile) Storage() map[string]Storage {
	p.mu.Lock()
	defer p.mu.Unlock()
	given := map[string]Storage{}
	for origin, stored := range p.file.Storage {
		if u, err := weburl.Parse(origin); err == nil && p.Login(u).Signs != nil {
			stored = Storage{withoutCaches(stored.Local), withoutCaches(stored.Session)}
		}
		if len(stored.Local)+len(stored.Session) > 0 {
			given[origin] = stored
		}
	}
	return given
}

func withoutCaches(items map[string]string) map[string]string {
	kept := maps.Clone(items)
	maps.DeleteFunc(kept, func(_, value string) bool { return len(value) > maxTokenSize })
	return kept
}

// RenewStorage takes what a page has changed in an origin's storage, from what it was given.
func (p *Profile) RenewStorage(origin string, given, now Storage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	held := p.file.Storage[origin]
	renewed := Storage{renew(held.Local, given.Local, now.Local), renew(held.Session, given.Session, now.Session)}
	p.file.Storage = merged(p.file.Storage, map[string]Storage{origin: renewed})
}

// renew changes only the items that the login stored, so the profile cannot grow.
func renew(held, given, now map[string]string) map[string]string {
	renewed := maps.Clone(held)
	for key, value := range now {
		if before, ok := given[key]; ok && before != value {
			renewed[key] = value
		}
	}
	return renewed
}
