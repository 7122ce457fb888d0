// Command waybill runs a queue manager, and holds the tools that work with one.
package main

import "os"

func main() { os.Exit(run(os.Args)) }
