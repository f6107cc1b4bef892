package docker

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"

	"github.com/docker/docker/api/types/container"

	"github.com/vrebalance/vrb/providers"
)

// CopyState implements [providers.Arrivals]. Nothing touches this machine's disk.
func (r *Runtime) CopyState(ctx context.Context, move providers.Move, from providers.Blueprint) error {
	b, err := ours(from)
	if err != nil {
		return err
	}
	id, err := r.arrival(ctx, move)
	if err != nil {
		return err
	}
	for _, p := range b.parcels(move) {
		if err := r.copyParcel(ctx, b.source, move.Old.ID, id, p); err != nil {
			return err
		}
	}
	return nil
}

// parcel is one path to copy. All its paths are absolute, in the container.
type parcel struct {
	root string
	// into is where its archive is unpacked: root, or a directory above it.
	into string
	// except are the mounts under root, which are copied by themselves or not at all.
	except []string
}

func (d design) parcels(move providers.Move) []parcel {
	var roots []string
	for _, p := range move.StatePaths {
		if !slices.ContainsFunc(d.Mounts, func(m container.MountPoint) bool { return within(m.Destination, p) }) {
			roots = append(roots, path.Clean(p))
		}
	}
	for _, m := range ownVolumes(d.Mounts, move) {
		roots = append(roots, path.Clean(m.Destination))
	}
	var parcels []parcel
	for _, root := range roots {
		p := parcel{root: root, into: "/"}
		if d.Host.ReadonlyRootfs { // the engine then unpacks only into a volume
			p.into = root
		}
		for _, m := range d.Mounts {
			if path.Clean(m.Destination) != root && within(root, m.Destination) {
				p.except = append(p.except, m.Destination)
			}
		}
		parcels = append(parcels, p)
	}
	return parcels
}

func (r *Runtime) copyParcel(ctx context.Context, source *Runtime, oldID, newID string, p parcel) error {
	archive, _, err := source.api.CopyFromContainer(ctx, oldID, p.root)
	if err != nil {
		return source.failed("read "+p.root, err)
	}
	defer archive.Close()
	reader, writer := io.Pipe()
	repacked := make(chan error, 1)
	go func() {
		err := p.repack(writer, archive)
		writer.CloseWithError(err)
		repacked <- err
	}()
	err = r.api.CopyToContainer(ctx, newID, p.into, providers.ProgressReader(ctx, reader), container.CopyToContainerOptions{AllowOverwriteDirWithFile: true})
	reader.Close()
	if err != nil {
		return r.failed("copy "+p.root, err)
	}
	// An engine takes an archive that breaks off between two entries for a whole one.
	if err := <-repacked; !errors.Is(err, io.ErrClosedPipe) {
		return source.check("read "+p.root, err)
	}
	return nil
}
