package recorder

import "runtime"

// growStack gives a new goroutine, while its stack is shallow, the room that a fetch and its records need.
// Otherwise the runtime doubles the stack several times on the way, and walks every frame each time.
//
//go:noinline
func growStack() {
	var frame [12 << 10]byte
	runtime.KeepAlive(&frame)
}
