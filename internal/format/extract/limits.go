package extract

// These limits bound the time and memory that one hostile document can cost.
// Reaching any but the last four sets Document.Cut.
const (
	maxBytes         = 32 << 20 // of a body
	maxManifestBytes = 4 << 20
	maxRefs          = 100_000
	maxURLBytes      = 32 << 10
	maxResolvedBytes = 24 << 20 // of all references with their bases, repeats included
	maxUnfetchable   = 1000
	maxAttributes    = 1000 // of one tag
	maxSrcdocDepth   = 4
	maxTextBytes     = 1 << 20
	maxPluginValues  = 200_000 // that are judged, of a movie, its XML or a page's parameters
	maxPluginGuesses = 5000

	maxScriptBytes  = 256 << 10 // a longer inline script is a program, not a call that embeds a movie
	maxSubsetRanges = 5000      // a font with more counts as one for all characters
	maxTitleBytes   = 2 << 10
	previewBytes    = 64 << 10 // in which a document's encoding is looked for
)
