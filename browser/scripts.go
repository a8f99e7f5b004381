package browser

import (
	_ "embed"
	"fmt"
	"strings"
	"time"
)

var (
	//go:embed js/page.js
	pageJS string
	//go:embed js/random.js
	randomJS string
	//go:embed js/clock.js
	clockJS string
	//go:embed js/frames.js
	framesJS string
	//go:embed js/settle.js
	settleJS string
	//go:embed js/document.js
	documentJS string
	//go:embed js/lookups.js
	lookupsJS string
)

// pageScript puts the scripts in one closure, so that they see each other and the page sees none of them.
func pageScript(options TabOptions) string {
	var shift time.Duration
	if !options.Date.IsZero() {
		shift = time.Until(options.Date)
	}
	config := fmt.Sprintf("const pageConfig = { dateShift: %d, seed: %d, watchLookups: %t };",
		shift.Milliseconds(), options.Seed, options.WatchLookups)
	scripts := append([]string{config, pageJS, randomJS, clockJS, framesJS, settleJS, documentJS, lookupsJS}, options.Scripts...)
	return "(() => {\n'use strict';\nif (globalThis.__copal) return;\n" + strings.Join(scripts, "\n") + "\n})()"
}
