package capture

import "context"

// Glimpse is the old name of Progress.
//
// Deprecated: Use Progress.
type Glimpse = Progress

// Landing is the old name of LoginResult.
//
// Deprecated: Use LoginResult.
type Landing = LoginResult

// Loose is the old name of Fuzzy.
//
// Deprecated: Use Fuzzy.
const Loose = Fuzzy

// Sibling is the old name of OpenSharingBrowser.
//
// Deprecated: Use OpenSharingBrowser.
func (c *Capturer) Sibling(ctx context.Context, dir string, options Options) (*Capturer, error) {
	return c.OpenSharingBrowser(ctx, dir, options)
}
