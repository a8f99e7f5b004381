package recorder

import "context"

// A Source is where a page's responses come from: the LiveWeb, or an ArchiveSource.
type Source interface {
	// respondAtOnce ends x if that takes no waiting, and reports whether it did. The caller holds the recording's lock.
	respondAtOnce(x *Exchange) bool
	// respond returns when x has ended.
	respond(ctx context.Context, x *Exchange) error
}

// LiveWeb fetches each response and records it, unless another page has just done so.
type LiveWeb struct{}

func (LiveWeb) respondAtOnce(x *Exchange) bool { return !x.decision.HoldBack && x.shareAtOnce() }

func (LiveWeb) respond(ctx context.Context, x *Exchange) error {
	if x.decision.HoldBack {
		return x.decision.failure()
	}
	return x.shareOrFetch(ctx)
}
