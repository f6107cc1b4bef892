// Command image writes vrb's container images, with no container engine. Equal
// binaries give equal bytes.
//
//	image -version VERSION -commit COMMIT -epoch SECONDS -archive FILE PLATFORM=DIR
//	image -version VERSION -commit COMMIT -epoch SECONDS -layout DIR PLATFORM=DIR...
//
// Each DIR holds vrb and its licences, for a PLATFORM such as linux/arm/v7.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// release is what the images of every platform share.
type release struct {
	version, commit string
	created         time.Time
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("image: ", err)
	}
}

func run() error {
	var (
		version   = flag.String("version", "", "vrb's version, which is also the tag")
		commit    = flag.String("commit", "", "the commit that vrb was built from")
		epoch     = flag.Int64("epoch", 0, "the time of the image and its files, in Unix seconds")
		archive   = flag.String("archive", "", "write one platform's image to this file, for docker load")
		layoutDir = flag.String("layout", "", "write every platform's image to this OCI layout, for a registry")
	)
	flag.Parse()
	r := release{version: *version, commit: *commit, created: time.Unix(*epoch, 0).UTC()}
	switch {
	case *archive != "" && flag.NArg() == 1:
		return r.writeArchive(*archive, flag.Arg(0))
	case *layoutDir != "" && flag.NArg() > 0:
		return r.writeLayout(*layoutDir, flag.Args())
	default:
		return errors.New("give -archive and one PLATFORM=DIR, or -layout and any number")
	}
}

// tag is the version, but for the + that a tag cannot hold.
func (r release) tag() string { return strings.ReplaceAll(r.version, "+", "_") }

func (r release) writeArchive(path, source string) error {
	image, _, err := r.image(source)
	if err != nil {
		return err
	}
	tag, err := name.NewTag("vrb:" + r.tag())
	if err != nil {
		return err
	}
	return tarball.WriteToFile(path, tag, image)
}

func (r release) writeLayout(dir string, sources []string) error {
	var index v1.ImageIndex = empty.Index
	for _, source := range sources {
		image, platform, err := r.image(source)
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	written, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	return written.AppendIndex(index, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": r.tag()}))
}

func (r release) image(source string) (v1.Image, *v1.Platform, error) {
	platformName, dir, _ := strings.Cut(source, "=")
	platform, err := v1.ParsePlatform(platformName)
	if err != nil {
		return nil, nil, err
	}
	layer, err := rootLayer(dir, r.created)
	if err != nil {
		return nil, nil, fmt.Errorf("pack %s: %w", source, err)
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err = mutate.ConfigFile(base, r.config(platform))
	if err != nil {
		return nil, nil, err
	}
	image, err := mutate.Append(base, mutate.Addendum{Layer: layer, History: v1.History{Created: v1.Time{Time: r.created}}})
	return image, platform, err
}

func (r release) config(platform *v1.Platform) *v1.ConfigFile {
	return &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, Variant: platform.Variant,
		Created: v1.Time{Time: r.created},
		RootFS:  v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{binaryPath},
			User:       fmt.Sprintf("%d:%[1]d", nobody),
			WorkingDir: configDir,
			Env:        []string{"PATH=/usr/bin", "VRB_STATE=" + stateDir + "/vrb.db"},
			Labels: map[string]string{
				"org.opencontainers.image.title":    "vrb",
				"org.opencontainers.image.version":  r.version,
				"org.opencontainers.image.revision": r.commit,
				"org.opencontainers.image.licenses": "Apache-2.0",
			},
		},
	}
}
