package simulator

// Processes share a world through its file. A change to a worker is written at
// once, so the file always has the true limits and nodes. Time is written lazily, since a
// save costs more than simulating a second; the process that is furthest on has
// the true time. Loans change many times a second, so they are written with it.

// view calls read on the world as it stands, and writes nothing.
func (w *World) view(read func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.viewLocked(read)
}

// update calls change on the world as it stands, and saves the result.
func (w *World) update(change func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.updateLocked(change)
}

// checkpoint is view, but first saves any time that has passed, and the loans.
func (w *World) checkpoint(read func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file != nil && (w.Elapsed > w.file.elapsed || w.loansUnsaved) {
		return w.updateLocked(read)
	}
	return w.viewLocked(read)
}

func (w *World) viewLocked(read func() error) error {
	if w.file != nil && w.file.exists() {
		if err := w.file.locked(w.catchUp); err != nil {
			return err
		}
	}
	return read()
}

func (w *World) updateLocked(change func() error) error {
	if w.file == nil {
		return change()
	}
	return w.file.locked(func() error {
		if err := w.catchUp(); err != nil {
			return err
		}
		if err := change(); err != nil {
			return err
		}
		if err := w.file.save(w.timeline); err != nil {
			return err
		}
		w.loansUnsaved = false
		return nil
	})
}

// catchUp takes in what other processes have saved.
func (w *World) catchUp() error {
	saved, err := w.file.loadIfChanged()
	switch {
	case saved == nil:
		return err
	case saved.Elapsed > w.Elapsed, saved.Elapsed == w.Elapsed && !w.loansUnsaved:
		w.resume(*saved)
	default:
		w.Machine.Follow(saved.Machine)
	}
	return nil
}
