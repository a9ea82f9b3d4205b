package delivery

import (
	"errors"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/usp"
)

// CloudError marks those of package usp's errors that a restart cannot cure.
func CloudError(err error) error {
	switch {
	case errors.Is(err, usp.ErrIdentity), errors.Is(err, usp.ErrProxyLogin):
		return adapter.Mark(adapter.ErrCredentials, err)
	case errors.Is(err, usp.ErrOptions):
		return adapter.Mark(adapter.ErrConfig, err)
	}
	return err
}
