package browser

import "context"

// Incident is the former name of PageEvent.
//
// Deprecated: Use [PageEvent].
type Incident = PageEvent

// IncidentKind is the former name of PageEventKind.
//
// Deprecated: Use [PageEventKind].
type IncidentKind = PageEventKind

// Incidents is the former name of PageEvents.
//
// Deprecated: Use [Tab.PageEvents].
func (t *Tab) Incidents() []PageEvent { return t.PageEvents() }

// Pin is the former name of BlockNavigation.
//
// Deprecated: Use [Tab.BlockNavigation].
func (t *Tab) Pin(ctx context.Context) error { return t.BlockNavigation(ctx) }

// Unpin is the former name of AllowNavigation.
//
// Deprecated: Use [Tab.AllowNavigation].
func (t *Tab) Unpin() { t.AllowNavigation() }

// Deserted is the former name of AllWindowsClosed.
//
// Deprecated: Use [Tab.AllWindowsClosed].
func (t *Tab) Deserted() bool { return t.AllWindowsClosed() }

// Passing is the former name of IsRecoverable.
//
// Deprecated: Use [IsRecoverable].
func Passing(err error) bool { return IsRecoverable(err) }
