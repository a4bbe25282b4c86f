package load

// KeepNoRows makes the run's loads read their inputs again, as they do when those are large.
func (c *Coordinator) KeepNoRows() { c.keptRowBytes.Store(maxKeptRowBytes) }

// UsePartsOf makes a stateless load go in parts of about that many rows, if it has more than a few such parts.
func (c *Coordinator) UsePartsOf(rows int) { c.partBytes = rows * rowOverhead }
