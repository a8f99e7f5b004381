package archive

import (
	"context"

	"github.com/copal-archive/copal/archive/internal/check"
)

// A Fault is something that is wrong with an archive. File, Offset and URL say where, and Problem says what.
// Offset is -1 if the fault is not in a record.
type Fault = check.Fault

// A CheckSummary counts what Check has looked at: Files, Bytes, Records, Revisits, IndexLines and Faults.
type CheckSummary = check.Summary

// Check verifies a collection, or any tool's WARC, ARC or WACZ file, and reports each fault as it
// finds it. It changes nothing. An error means that it could not finish, not that there are faults.
func Check(ctx context.Context, path string, report func(Fault)) (CheckSummary, error) {
	return check.Run(ctx, path, report)
}
