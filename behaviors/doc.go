// Package behaviors does on a page what a reader would: it accepts the consent
// notice, scrolls, starts players and tries the controls. It knows no site.
//
// Each behavior is a script that looks at a document and names the next action.
// Go performs that action with real input events, lets the page settle, and tells
// the script the outcome. docs/behaviors.md has the rules and the budgets.
package behaviors
