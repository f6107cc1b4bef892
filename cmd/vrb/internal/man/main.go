// Command man writes a man page for each of vrb's commands, from what -help says.
//
//	man -version VERSION -date DATE DIR
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/vrebalance/vrb/cmd/vrb/internal/command"
)

func main() {
	var e edition
	flag.StringVar(&e.Version, "version", "", "vrb's version")
	flag.StringVar(&e.Date, "date", "", "the date of the pages, as 2006-01-02")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 1 {
		log.Fatal("man: name one directory")
	}
	if err := e.write(flag.Arg(0), command.Reference()); err != nil {
		log.Fatal("man: ", err)
	}
}

// write takes the first of the commands for the root.
func (e edition) write(dir string, commands []command.Help) error {
	for _, help := range commands {
		text, err := page{edition: e, Help: help, Root: commands[0]}.roff()
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, pageName(help.Path)+".1"), text, 0o666); err != nil {
			return err
		}
	}
	return nil
}
