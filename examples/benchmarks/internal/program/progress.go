package program

import (
	"fmt"
	"os"
	"time"
)

// Progress writes a line to standard error, with the time.
func Progress(format string, args ...any) {
	fmt.Fprintln(os.Stderr, time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}
