package record

import "github.com/vrebalance/vrb/lang"

const headroomUnit = 0.001

func isLentTo(s WorkerSample) bool { return s.Lending.Known }

// lending writes one byte for a sample that has none.
func (p *packer) lending(lending Maybe[Lending]) {
	l := lending.Value
	packWhole(p, inUnits(Maybe[Usage]{Value: l.Lent, Known: lending.Known}, usageUnit))
	if lending.Known {
		p.whole(inUnits(Some(l.Stalled), throttledUnit).Value)
		p.whole(inUnits(Some(l.Trough), usageUnit).Value)
		p.whole(inUnits(Some(l.Peak), usageUnit).Value)
		p.whole(inUnits(Some(l.Headroom), headroomUnit).Value)
	}
}

func (u *unpacker) lending() Maybe[Lending] {
	lent := u.whole()
	if lent == 0 {
		return Maybe[Lending]{}
	}
	return Some(Lending{
		Lent:     Usage(lent-1) / (1 / usageUnit),
		Stalled:  lang.Share(u.whole()) / (1 / throttledUnit),
		Trough:   Usage(u.whole()) / (1 / usageUnit),
		Peak:     Usage(u.whole()) / (1 / usageUnit),
		Headroom: Headroom(u.whole()) / (1 / headroomUnit),
	})
}
