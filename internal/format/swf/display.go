package swf

// button reads the first kind of button, whose one script follows its shapes.
func (m *movie) button(c *cursor) {
	c.take(2)
	for c.u8() != 0 {
		c.take(4) // a character and its depth
		c.skipMatrix()
	}
	m.actions(c)
}

func (m *movie) button2(c *cursor) {
	c.take(3)
	offset := c.u16()
	if offset == 0 {
		return
	}
	c.take(offset - 2)
	for c.more() {
		size := c.u16()
		c.take(2) // the condition
		// The last script has a size of 0, and so takes the rest.
		m.actions(c.part(size - 4))
	}
}

// placement reads the event handlers of a clip, which follow all else that places it.
func (m *movie) placement(c *cursor, flags, moreFlags int) {
	const hasActions, hasClipDepth, hasName, hasRatio, hasColors, hasMatrix, hasCharacter = 0x80, 0x40, 0x20, 0x10, 0x08, 0x04, 0x02
	const hasBackground, hasVisible, hasClass, hasCache, hasBlend, hasFilters = 0x40, 0x20, 0x08, 0x04, 0x02, 0x01
	if flags&hasActions == 0 {
		return
	}
	c.take(2) // the depth
	if moreFlags&hasClass != 0 {
		c.text()
	}
	c.skipIf(flags&hasCharacter, 2)
	if flags&hasMatrix != 0 {
		c.skipMatrix()
	}
	if flags&hasColors != 0 {
		c.skipColorTransform()
	}
	c.skipIf(flags&hasRatio, 2)
	if flags&hasName != 0 {
		c.text()
	}
	c.skipIf(flags&hasClipDepth, 2)
	if moreFlags&hasFilters != 0 {
		c.skipFilters()
	}
	c.skipIf(moreFlags&hasBlend, 1)
	c.skipIf(moreFlags&hasCache, 1)
	c.skipIf(moreFlags&hasVisible, 1)
	c.skipIf(moreFlags&hasBackground, 4)
	m.clipActions(c)
}

func (m *movie) clipActions(c *cursor) {
	const keyPress = 1 << 17
	eventBytes := 4
	if m.version < 6 {
		eventBytes = 2
	}
	c.take(2 + eventBytes) // a reserved field, and all the events together
	for events := c.integer(eventBytes); events != 0; events = c.integer(eventBytes) {
		handler := c.part(c.u32())
		handler.skipIf(events&keyPress, 1)
		m.actions(handler)
	}
}

func (c *cursor) skipFilters() {
	const shadow, blur, glow, bevel, gradientGlow, convolution, colorMatrix, gradientBevel = 0, 1, 2, 3, 4, 5, 6, 7
	for n := c.u8(); n > 0 && c.more(); n-- {
		switch c.u8() {
		case shadow:
			c.take(23)
		case blur:
			c.take(9)
		case glow:
			c.take(15)
		case bevel:
			c.take(27)
		case gradientGlow, gradientBevel:
			c.take(5*c.u8() + 19)
		case convolution:
			c.take(4*c.u8()*c.u8() + 13)
		case colorMatrix:
			c.take(80)
		}
	}
}

func (m *movie) editText(c *cursor) {
	const hasText, hasColor, hasMaxLength, hasFont = 0x80, 0x04, 0x02, 0x01
	const hasFontClass, hasLayout, isHTML = 0x80, 0x20, 0x02
	c.take(2)
	c.skipRectangle()
	flags, moreFlags := c.u8(), c.u8()
	if flags&hasText == 0 || moreFlags&isHTML == 0 {
		return
	}
	c.skipIf(flags&hasFont, 2)
	if moreFlags&hasFontClass != 0 {
		c.text()
	}
	c.skipIf(flags&hasFont|moreFlags&hasFontClass, 2) // the height
	c.skipIf(flags&hasColor, 4)
	c.skipIf(flags&hasMaxLength, 2)
	c.skipIf(moreFlags&hasLayout, 9)
	c.text() // the variable
	m.addString(c.text(), HTML)
}
