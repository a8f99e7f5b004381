// Package capture captures one URL into a collection, with all that its page loads
// and names. It fetches the page once, hands that response to a browser if the
// page needs one, runs the behaviors, and fetches what the browser left out.
package capture
