package local

var consoleCall = define("console link", func(s *session, _ nothing) (string, error) { return s.ConsoleLink() })

// ConsoleLink returns a URL that logs one browser in to the console, as an administrator.
func (c *Client) ConsoleLink() (string, error) { return consoleCall.do(c, nothing{}) }
