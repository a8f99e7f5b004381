package httpclient

import (
	"context"
	"errors"
	"io"
	"net"
	"syscall"
)

// causeOf prefers the reason why ctx ended to the error that followed from it.
func causeOf(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil && !errors.Is(err, ErrShortage) {
		return context.Cause(ctx)
	}
	return err
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*RefusedError](err)
	return refused
}

// winsock has the numbers that Windows gives these errors, which are not package syscall's.
var winsock = map[syscall.Errno]syscall.Errno{
	syscall.EMFILE: 10024, syscall.ENOBUFS: 10055,
	syscall.ENETUNREACH: 10051, syscall.ECONNRESET: 10054, syscall.ECONNREFUSED: 10061, syscall.EHOSTUNREACH: 10065,
}

func isErrno(err error, errno syscall.Errno) bool {
	return errors.Is(err, errno) || errors.Is(err, winsock[errno])
}

// IsHostDown reports whether err shows that the server is down, and not just refusing this request.
func IsHostDown(err error) bool {
	dns, ok := errors.AsType[*net.DNSError](err)
	return ok && dns.IsNotFound || isErrno(err, syscall.ECONNREFUSED)
}

// IsWrongScheme reports whether err shows a host that does not speak the scheme it was asked in.
func IsWrongScheme(err error) bool {
	return isErrno(err, syscall.ECONNREFUSED) || errors.Is(err, errHandshake)
}

// Explain describes an error of Fetch or CopyBody in plain words.
func Explain(err error) string {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		if dns.IsNotFound {
			return "there is no host named " + dns.Name
		}
		return "could not look up " + dns.Name + ": " + dns.Err
	}
	switch {
	case isErrno(err, syscall.ECONNREFUSED):
		return "the server refused the connection"
	case isErrno(err, syscall.ECONNRESET):
		return "the server reset the connection"
	case isErrno(err, syscall.EHOSTUNREACH), isErrno(err, syscall.ENETUNREACH):
		return "the server cannot be reached"
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the server closed the connection before the end of its response"
	}
	return err.Error()
}
