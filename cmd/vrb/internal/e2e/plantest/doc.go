// Package plantest fuzzes all that reads a saved plan: the engine, the views
// and the exports. It holds only tests.
package plantest
