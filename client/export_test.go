package client

// AwaitBreak returns once the connection knows that its socket is gone.
func AwaitBreak(c *Conn) { <-c.link.Load().broken }
