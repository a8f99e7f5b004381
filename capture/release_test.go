package capture_test

import "github.com/copal-archive/copal/capture"

// The type behind an alias, as the first release had it. apidiff cannot follow an alias, so the compiler checks this.
var _ = func(text string, status int, yes bool) capture.Finding {
	return capture.Finding{
		Kind: capture.FindingKind(text), URL: text, Method: text, Type: text, AskedBy: text, Status: status, Reason: text,
		Gap: yes, Excuse: text, Patchable: yes, Gone: yes,
	}
}
