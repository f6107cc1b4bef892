package cgroup

import (
	"context"
	"errors"
	"fmt"
	"sync"

	sd "github.com/coreos/go-systemd/v22/dbus"
	"github.com/godbus/dbus/v5"
)

// systemd is the connection to the system's manager, made on first use and
// again whenever it has broken.
type systemd struct {
	mu     sync.Mutex
	conn   *sd.Conn
	hangUp context.CancelFunc
}

func (s *systemd) connect(ctx context.Context) (*sd.Conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn != nil && s.conn.Connected() {
		return s.conn, nil
	}
	s.disconnect()
	// A connection ends with its context, so the caller's governs only the greeting.
	life, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, hangUp)()
	conn, err := sd.NewWithContext(life)
	if err != nil {
		hangUp()
		return nil, fmt.Errorf("connect to systemd over D-Bus: %w; on a machine without systemd, set the worker's cgroup instead of unit", err)
	}
	s.conn, s.hangUp = conn, hangUp
	return conn, nil
}

func (s *systemd) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.disconnect()
}

func (s *systemd) disconnect() {
	if s.conn != nil {
		s.conn.Close()
		s.hangUp()
		s.conn = nil
	}
}

// property asks for one alone: a unit has hundreds, and the guard reads every second.
func property[T string | uint64 | []string](ctx context.Context, u unit, of, name string) (value T, err error) {
	conn, err := u.connect(ctx)
	if err != nil {
		return value, err
	}
	found, err := conn.GetUnitTypePropertyContext(ctx, u.name, of, name)
	if err == nil {
		err = found.Value.Store(&value)
	}
	if err != nil {
		return value, fmt.Errorf("ask systemd for the %s of unit %q: %w", name, u.name, err)
	}
	return value, nil
}

// set lasts until the next boot, or beyond it if lasting is set.
func (u unit) set(ctx context.Context, name string, value uint64, lasting bool) error {
	conn, err := u.connect(ctx)
	if err != nil {
		return err
	}
	err = conn.SetUnitPropertiesContext(ctx, u.name, !lasting, sd.Property{Name: name, Value: dbus.MakeVariant(value)})
	refusal, _ := errors.AsType[dbus.Error](err)
	switch refusal.Name {
	case "org.freedesktop.DBus.Error.AccessDenied", "org.freedesktop.DBus.Error.InteractiveAuthorizationRequired":
		return fmt.Errorf("systemd refused (%w): run vrb as root, or grant its user the polkit action org.freedesktop.systemd1.manage-units", err)
	default:
		return err
	}
}
