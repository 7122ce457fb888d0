package listener

// descriptorLimit returns the number of handles that Windows gives a process.
func descriptorLimit() int { return 1 << 24 }
