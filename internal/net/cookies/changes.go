package cookies

import (
	"net/http"
	"time"
)

// Replace makes the jar hold exactly the given cookies, such as those that a browser now has.
func (j *Jar) Replace(all []*http.Cookie) {
	j.mu.Lock()
	defer j.mu.Unlock()
	now := time.Now()
	wanted := make(map[key]bool, len(all))
	for _, c := range all {
		normal := normalize(*c, now)
		wanted[keyOf(&normal)] = true
		j.put(normal, now)
	}
	for k := range j.entries {
		if !wanted[k] {
			delete(j.entries, k)
		}
	}
	j.trim(now)
}

// Changes returns the cookies that differ from those given to New and, with a negative MaxAge, those that are gone.
func (j *Jar) Changes() []*http.Cookie {
	before := make(map[key]*http.Cookie, len(j.initial))
	for _, c := range j.initial {
		before[keyOf(c)] = c
	}
	var changes []*http.Cookie
	for _, c := range j.All() {
		if old := before[keyOf(c)]; old == nil || !same(old, c) {
			changes = append(changes, c)
		}
		delete(before, keyOf(c))
	}
	now := time.Now()
	for _, c := range j.initial {
		// One that only expired is not a removal: another page may have renewed it meanwhile.
		if before[keyOf(c)] != nil && !expired(c, now) {
			changes = append(changes, &http.Cookie{Name: c.Name, Domain: c.Domain, Path: c.Path, MaxAge: -1})
		}
	}
	return changes
}

// Apply takes over the Changes of another jar.
func (j *Jar) Apply(changes []*http.Cookie) {
	j.mu.Lock()
	defer j.mu.Unlock()
	now := time.Now()
	for _, c := range changes {
		j.put(*c, now)
	}
	j.trim(now)
}

// same allows for the rounding of times on their way through Chrome.
func same(a, b *http.Cookie) bool {
	return a.Value == b.Value && a.Secure == b.Secure && a.HttpOnly == b.HttpOnly && a.SameSite == b.SameSite &&
		a.Partitioned == b.Partitioned && a.Expires.Sub(b.Expires).Abs() < time.Second
}
