package docker

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/docker/docker/client"

	"github.com/vrebalance/vrb/providers"
)

// ensureImage gives the engine the very image that the container runs, and
// returns the name to create it by. No registry is asked: a tag there may have
// moved on, and an edge site may reach none.
func (r *Runtime) ensureImage(ctx context.Context, b blueprint) (string, error) {
	id := b.ImageID
	_, err := r.api.ImageInspect(ctx, id)
	if isNotFound(err) {
		if id, err = r.copyImage(ctx, b); err != nil {
			return "", err
		}
	}
	if err != nil {
		return "", r.failed("look for the image", err)
	}
	// The name that it was started by is kept, unless it means another image here.
	name := b.Config.Image
	tagged, err := r.api.ImageInspect(ctx, name)
	isTag := !strings.HasPrefix(strings.TrimPrefix(b.ImageID, "sha256:"), strings.TrimPrefix(name, "sha256:"))
	if err == nil && tagged.ID == id || isNotFound(err) && isTag && r.api.ImageTag(ctx, id, name) == nil {
		return name, nil
	}
	return id, nil
}

// copyImage returns the image's ID here, which depends on the engine's store.
func (r *Runtime) copyImage(ctx context.Context, b blueprint) (id string, err error) {
	saved, err := b.source.api.ImageSave(ctx, []string{b.ImageID})
	if err != nil {
		return "", b.source.failed("read the image", err)
	}
	defer saved.Close()
	reply, err := r.api.ImageLoad(ctx, providers.ProgressReader(ctx, saved), client.ImageLoadWithQuiet(true))
	if err == nil {
		defer reply.Body.Close()
		id, err = loadedID(reply.Body, b.ImageID)
	}
	return id, r.check("load the image", err)
}

// loadedID reads the progress of a load, in which a failure is only a message.
func loadedID(progress io.Reader, id string) (string, error) {
	for messages := json.NewDecoder(progress); ; {
		var message struct{ Stream, Error string }
		switch err := messages.Decode(&message); {
		case errors.Is(err, io.EOF):
			return id, nil
		case err != nil:
			return "", err
		case message.Error != "":
			return "", errors.New(message.Error)
		}
		if loaded, found := strings.CutPrefix(message.Stream, "Loaded image ID: "); found {
			id = strings.TrimSpace(loaded)
		}
	}
}
