package report

import (
	"fmt"
	"strings"
)

// Drawing is two columns of things, and arrows that end at those on the right. Only a page shows it.
// Each arrow has a number, under which a list gives it in words.
type Drawing struct {
	LeftTitle, RightTitle string
	Left, Right           []Node
	Arrows                []Arrow
}

// Node is one thing of a Drawing.
type Node struct {
	Tone        Tone
	Title, Note string
}

// Arrow is one of a Drawing's.
type Arrow struct {
	// From is a place in Left, or in Right if IsOnRight. To is one in Right.
	From, To  int
	IsOnRight bool
	Text      string
	// Anchor is that of a Card, or empty.
	Anchor string
}

func (d Drawing) isEmpty() bool { return len(d.Right) == 0 }

// A drawing is laid out in hundredths of its width and of its height, so that it fits any screen while its text keeps its size.
const (
	leftEnds    = 34.0
	rightBegins = 52.0
	rightEnds   = 82.0
	rowHeight   = 4.2 // rem
)

type drawingLayout struct {
	Drawing
	Height float64 // rem
	Boxes  []box
	Curves []curve
}

type box struct {
	Node
	X, Y, Width float64
}

type curve struct {
	Arrow
	Number int
	Path   string
	// The number stands at X and Y, and the arrow's head at HeadX and HeadY.
	X, Y, HeadX, HeadY float64
}

func (d Drawing) layout() drawingLayout {
	l := drawingLayout{Drawing: d, Height: rowHeight * float64(max(len(d.Left), len(d.Right)))}
	middleOf := func(place int, column []Node) float64 { return 100 * (float64(place) + 0.5) / float64(len(column)) }
	for i, node := range d.Left {
		l.Boxes = append(l.Boxes, box{Node: node, Y: middleOf(i, d.Left), Width: leftEnds})
	}
	for i, node := range d.Right {
		l.Boxes = append(l.Boxes, box{Node: node, X: rightBegins, Y: middleOf(i, d.Right), Width: rightEnds - rightBegins})
	}

	var across, bows int
	for i, arrow := range d.Arrows {
		c := curve{Arrow: arrow, Number: i + 1, HeadY: middleOf(arrow.To, d.Right)}
		if arrow.IsOnRight {
			c.bow(middleOf(arrow.From, d.Right), bows)
			bows++
		} else {
			c.cross(middleOf(arrow.From, d.Left), across)
			across++
		}
		l.Curves = append(l.Curves, c)
	}
	return l
}

// cross leads from the left column to the right one. The numbers take turns along the way, as lines meet in the middle.
func (c *curve) cross(fromY float64, turn int) {
	shares := [...]float64{0.35, 0.62}
	share := shares[turn%len(shares)]
	const middle = (leftEnds + rightBegins) / 2
	c.HeadX = rightBegins
	c.follow([4]float64{leftEnds, middle, middle, rightBegins}, [4]float64{fromY, fromY, c.HeadY, c.HeadY}, share)
}

// bow leads from the right column back to it.
func (c *curve) bow(fromY float64, turn int) {
	reaches := [...]float64{8, 14, 20}
	far := rightEnds + reaches[turn%len(reaches)]
	c.HeadX = rightEnds
	c.follow([4]float64{rightEnds, far, far, rightEnds}, [4]float64{fromY, fromY, c.HeadY, c.HeadY}, 0.5)
}

// follow takes the points of a cubic Bézier curve, and the share of the way at which the number stands.
func (c *curve) follow(x, y [4]float64, share float64) {
	rest := 1 - share
	weights := [4]float64{rest * rest * rest, 3 * rest * rest * share, 3 * rest * share * share, share * share * share}
	var points []string
	for i, weight := range weights {
		c.X += weight * x[i]
		c.Y += weight * y[i]
		points = append(points, fmt.Sprintf("%.1f %.1f", x[i], y[i]))
	}
	c.Path = "M " + points[0] + " C " + strings.Join(points[1:], " ")
}
