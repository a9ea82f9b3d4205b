package timeline

import "time"

// stage takes steps in order of time, and passes them on in that order.
type stage interface {
	add(*Step) error
	// flush passes on all that it still holds.
	flush() error
}

// delay holds each step back until those of some time after it have come. It drops those that were absorbed meanwhile.
type delay struct {
	length time.Duration
	// leave, unless it is nil, is told of each step just before it goes on.
	leave func(*Step)
	next  stage

	queue []delayed
	bytes int
}

type delayed struct {
	*Step
	bytes int
}

// maxBytesDelayed cuts a delay short in a burst.
const maxBytesDelayed = 12 << 20

func (d *delay) add(s *Step) error {
	held := delayed{Step: s, bytes: s.Size()}
	d.queue = append(d.queue, held)
	d.bytes += held.bytes
	for len(d.queue) > 0 && (s.Time.Sub(d.queue[0].Time) > d.length || d.bytes > maxBytesDelayed) {
		if err := d.passOldest(); err != nil {
			return err
		}
	}
	return nil
}

func (d *delay) passOldest() error {
	oldest := d.queue[0]
	d.queue[0] = delayed{}
	d.queue = d.queue[1:]
	d.bytes -= oldest.bytes
	if d.leave != nil {
		d.leave(oldest.Step)
	}
	if oldest.isAbsorbed {
		return nil
	}
	return d.next.add(oldest.Step)
}

func (d *delay) flush() error {
	for len(d.queue) > 0 {
		if err := d.passOldest(); err != nil {
			return err
		}
	}
	return d.next.flush()
}
