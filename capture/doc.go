// Package capture captures one URL into a collection, with all that its page loads
// and names. It fetches the page once, hands that response to a browser if the
// page needs one, runs the behaviors, and fetches what the browser left out.
//
// Old servers need settings that only a program's own go.mod can make. Without
// these lines there, pages whose TLS is of that age fail:
//
//	godebug (
//		rsa1024min=0
//		tlssha1=1
//		x509negativeserial=1
//	)
package capture
