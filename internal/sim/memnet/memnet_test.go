package memnet

import (
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/internal/network"
)

func TestMain(m *testing.M) {
	Install()
	m.Run()
}

func TestWriterBlocksOnFullBufferUntilDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := newPair("server.test:80")
		start := time.Now()
		_ = client.SetDeadline(start.Add(time.Minute))
		n, err := client.Write(make([]byte, bufferSize+1))
		if n != bufferSize || !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(start) != time.Minute {
			t.Errorf("wrote %d in %v: %v", n, time.Since(start), err)
		}
		client.Close()
		if got, err := io.ReadAll(server); len(got) != bufferSize || err != nil {
			t.Errorf("read %d after close: %v", len(got), err)
		}
		if _, err := server.Write([]byte("x")); !errors.Is(err, syscall.EPIPE) {
			t.Errorf("write to a closed peer: %v", err)
		}
	})
}

func TestCleanupCutsHijackedConnectionsAndFreesTheHost(t *testing.T) {
	var url string
	synctest.Test(t, func(t *testing.T) {
		url = Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi")
			_, _ = io.Copy(io.Discard, conn)
			time.Sleep(time.Hour)
		}))
		response, err := network.Client(network.Transport(nil)).Get(url)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if body, _ := io.ReadAll(response.Body); string(body) != "hi" {
			t.Errorf("body = %q", body)
		}
	})
	_, err := network.Dial(t.Context(), "tcp", strings.TrimPrefix(url, "http://")+":80")
	if !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("dial after cleanup: %v", err)
	}
}
