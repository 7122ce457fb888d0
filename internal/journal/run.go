package journal

import "iter"

// A run is several records, each made by Frame, that stay together on disk. A
// replicated log keeps each of its entries as one.

// AppendRun is Append for a record whose AppendTo appends a run. Its location covers the whole run.
func (j *Journal) AppendRun(run Record, urgency Urgency) { j.add(run.AppendTo, run, urgency) }

// ReadRun returns the run at a location, in a slice of its own.
func (j *Journal) ReadRun(at Location) ([]byte, error) { return j.files.read(at) }

// IsRun reports whether data consists of whole records.
func IsRun(data []byte) bool {
	var size int
	for _, at := range Records(data, Location{}) {
		size += int(at.Size)
	}
	return size == len(data)
}

// Records yields the payload and location of each record in a run that is at start.
func Records(run []byte, start Location) iter.Seq2[[]byte, Location] {
	return func(yield func([]byte, Location) bool) {
		for at := start; len(run) > recordHeaderSize; at.Offset += at.Size {
			length := le.Uint32(run[4:])
			if length == 0 || int64(length) > int64(len(run)-recordHeaderSize) {
				return
			}
			if at.Size = recordHeaderSize + length; !yield(run[recordHeaderSize:at.Size], at) {
				return
			}
			run = run[at.Size:]
		}
	}
}

// Hold keeps the log segments from that one on, even if no checkpoint needs
// them, until the next call. Zero holds none.
func (j *Journal) Hold(from FileID) { j.checkpoints.heldFrom.Store(uint32(from)) }
