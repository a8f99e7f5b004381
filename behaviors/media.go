package behaviors

import (
	"cmp"
	"time"
)

// MediaLimits says how much the play behavior loads of media that a script feeds to a player, with no manifest.
type MediaLimits struct {
	None     bool          // players are only started
	MaxBytes int64         // for one document; 10 GB by default
	LiveTime time.Duration // of a live stream; 30 s by default
}

// settings returns the limits as mediaseek.js reads them.
func (l MediaLimits) settings() map[string]any {
	return map[string]any{"none": l.None, "maxBytes": cmp.Or(l.MaxBytes, 10e9), "liveSeconds": cmp.Or(l.LiveTime.Seconds(), 30)}
}
