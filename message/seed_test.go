package message

import "flag"

// Property tests are seeded, unless the command line gives another seed.
func init() { _ = flag.Set("rapid.seed", "1") }
