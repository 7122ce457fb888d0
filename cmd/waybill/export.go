package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill/internal/archive"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/vfs"
)

func (a *app) exportCommand() *cobra.Command {
	var read readFlags
	cmd := &cobra.Command{
		Use:   "export QUEUE FILE [QMGR]",
		Short: "Copy a queue's messages, whole, to a new file (- is standard output)",
		Args:  argRange(2, 3),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withClient(optional(args, 2), func(c *local.Client) error { return export(c, read, args[0], args[1]) })
		},
	}
	read.register(cmd)
	return cmd
}

func export(c *local.Client, read readFlags, queue, path string) error {
	opened, err := c.OpenInput(local.Input{Queue: queue, Selector: read.selector, Browse: true})
	if err != nil {
		return err
	}
	var total int
	write := func(file *os.File) (err error) {
		total, err = writeArchive(c, read, file)
		return err
	}
	if path == "-" {
		err = write(os.Stdout)
	} else if err = createFile(path, write); err == nil {
		err = vfs.Dir(filepath.Dir(path)).SyncDir()
	}
	if err != nil {
		return err
	}
	complain(fmt.Sprintf("Exported %s from %s.", counted(total, "message"), queue))
	if read == (readFlags{}) && total < opened.Depth {
		return fmt.Errorf("the file lacks %s that the queue held: delayed, uncommitted, expired or taken by a reader", counted(opened.Depth-total, "message"))
	}
	return nil
}

func writeArchive(c *local.Client, read readFlags, to io.Writer) (int, error) {
	buffered := bufio.NewWriterSize(to, 256<<10)
	out, err := archive.NewWriter(buffered)
	if err != nil {
		return 0, err
	}
	done, progress := 0, newProgress(" so far")
	total, err := read.batches(c, func(items []local.Item) error {
		for _, item := range items {
			if err := out.Write(item.Message); err != nil {
				return err
			}
		}
		done += len(items)
		progress(done)
		return nil
	})
	if err != nil {
		return 0, err // without its end, the archive cannot pass for a whole one
	}
	return total, errors.Join(out.Close(), buffered.Flush())
}

func (a *app) importCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "import QUEUE FILE [QMGR]",
		Short: "Put the messages of an exported file on a queue: all of them or none",
		Args:  argRange(2, 3),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withClient(optional(args, 2), func(c *local.Client) error { return importFile(c, args[0], args[1], dryRun) })
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "check that the file is whole and that the queue takes it, and commit nothing")
	return cmd
}

func importFile(c *local.Client, queue, path string, dryRun bool) error {
	file, err := openInput(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := c.OpenOutput(local.Output{Name: queue, Whole: true}); err != nil {
		return err
	}
	total, err := putArchive(c, file)
	if err != nil {
		return fmt.Errorf("%s: %w; nothing was imported", path, err)
	}
	did := "Would import"
	if !dryRun {
		if did, err = "Imported", c.Commit(); err != nil {
			return err
		}
	}
	fmt.Printf("%s %s to %s.\n", did, counted(total, "message"), queue)
	return nil
}

// putArchive puts every message of an archive, and does not commit.
func putArchive(c *local.Client, file io.Reader) (total int, err error) {
	in, err := archive.NewReader(file)
	if err != nil {
		return 0, err
	}
	var batch local.Batch
	for progress, ended := newProgress(" so far"), false; !ended; {
		m, err := in.Read()
		if ended = errors.Is(err, io.EOF); err == nil {
			batch.Add(m)
		} else if !ended {
			return 0, err
		}
		if ended || batch.Full() {
			accepted, err := c.Put(batch.Take())
			if total += accepted; err != nil {
				return 0, fmt.Errorf("message %d: %w", total+1, err)
			}
			progress(total)
		}
	}
	return total, nil
}
