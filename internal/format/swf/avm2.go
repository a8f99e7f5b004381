package swf

// abc reads the string pool of ActionScript 3 bytecode.
func (m *movie) abc(c *cursor) {
	// Each count includes an entry 0 that is not written.
	each := func(read func(index int)) {
		for i, count := 1, c.varint(); i < count && c.more(); i++ {
			read(i)
		}
	}
	c.take(4) // the version
	each(func(int) { c.varint() })
	each(func(int) { c.varint() })
	each(func(int) { c.take(8) })

	// The names of packages, such as flash.xml, look like files. The pool after this one tells which they are.
	pool := *c
	each(func(int) { c.take(c.varint()) })
	isNamespace := make([]bool, len(pool.rest)-len(c.rest)+1)
	each(func(int) {
		c.u8()
		if name := c.varint(); name >= 0 && name < len(isNamespace) {
			isNamespace[name] = true
		}
	})

	*c = pool
	each(func(index int) {
		length := c.varint()
		if text := c.take(length); len(text) == length && !isNamespace[index] {
			m.addString(text, Mention)
		}
	})
}
