//go:build !linux

package rehearsal

import (
	"context"
	"errors"
)

func (*script) run(context.Context) (Result, error) {
	return Result{}, errors.New("only Linux can rehearse a command")
}
