package cookies

import (
	"encoding/json"
	"net/http"
	"time"
)

// A List is cookies in a form that survives JSON. A plain http.Cookie does
// not: bytes that are not UTF-8, which old sites do put in cookies, are replaced.
type List []*http.Cookie

type stored struct {
	Name        []byte        `json:"name,omitempty"`
	Value       []byte        `json:"value,omitempty"`
	Domain      string        `json:"domain"`
	Path        string        `json:"path"`
	Expires     time.Time     `json:"expires,omitzero"`
	MaxAge      int           `json:"max_age,omitempty"`
	Secure      bool          `json:"secure,omitempty"`
	HTTPOnly    bool          `json:"http_only,omitempty"`
	Partitioned bool          `json:"partitioned,omitempty"`
	SameSite    http.SameSite `json:"same_site,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (l List) MarshalJSON() ([]byte, error) {
	now := time.Now()
	all := make([]stored, len(l))
	for i, given := range l {
		c := normalize(*given, now)
		all[i] = stored{
			Name: []byte(c.Name), Value: []byte(c.Value), Domain: c.Domain, Path: c.Path, Expires: c.Expires,
			MaxAge: c.MaxAge, Secure: c.Secure, HTTPOnly: c.HttpOnly, Partitioned: c.Partitioned, SameSite: c.SameSite,
		}
	}
	return json.Marshal(all)
}

// UnmarshalJSON implements json.Unmarshaler.
func (l *List) UnmarshalJSON(data []byte) error {
	var all []stored
	if err := json.Unmarshal(data, &all); err != nil {
		return err
	}
	*l = make(List, len(all))
	for i, s := range all {
		(*l)[i] = &http.Cookie{
			Name: string(s.Name), Value: string(s.Value), Domain: s.Domain, Path: s.Path, Expires: s.Expires,
			MaxAge: s.MaxAge, Secure: s.Secure, HttpOnly: s.HTTPOnly, Partitioned: s.Partitioned, SameSite: s.SameSite,
		}
	}
	return nil
}
