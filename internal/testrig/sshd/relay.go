package sshd

import (
	"net"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// Relay carries each connection to a server of its own.
type Relay struct {
	listener net.Listener
	serve    func(connection *os.File) *exec.Cmd
	servers  sync.WaitGroup

	delay, budget, freezes atomic.Int64
	refusing               atomic.Bool

	mu   sync.Mutex
	open []net.Conn
}

func listen(serve func(*os.File) *exec.Cmd) (*Relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &Relay{listener: listener, serve: serve}
	r.servers.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if r.refusing.Load() || r.connect(client) != nil {
				client.Close()
			}
		}
	})
	return r, nil
}

// Delay sets the round-trip time.
func (r *Relay) Delay(roundTrip time.Duration) { r.delay.Store(int64(roundTrip / 2)) }

// Refuse makes new connections fail, or work again.
func (r *Relay) Refuse(refusing bool) { r.refusing.Store(refusing) }

// Freeze drops, without a word, whatever the connected clients send from now on.
// Answers that are under way still arrive.
func (r *Relay) Freeze() { r.freezes.Add(1) }

// CutAfter cuts the link once so many more bytes have passed.
func (r *Relay) CutAfter(bytes int64) { r.budget.Store(bytes) }

// Cut closes every connection.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, connection := range r.open {
		connection.Close()
	}
	r.open = nil
}

func (r *Relay) close() {
	r.listener.Close()
	r.Cut()
	r.servers.Wait()
}

func (r *Relay) connect(client net.Conn) error {
	inner, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer inner.Close()
	server, err := net.Dial("tcp", inner.Addr().String())
	if err != nil {
		return err
	}
	r.mu.Lock()
	r.open = append(r.open, client, server)
	r.mu.Unlock()
	accepted, err := inner.Accept()
	if err != nil {
		return err
	}
	defer accepted.Close()
	file, err := accepted.(*net.TCPConn).File()
	if err != nil {
		return err
	}
	defer file.Close()
	cmd := r.serve(file)
	if err := cmd.Start(); err != nil {
		return err
	}
	r.servers.Go(func() { _ = cmd.Wait() })
	earlier := r.freezes.Load()
	go r.carry(client, server, func() bool { return r.freezes.Load() == earlier })
	go r.carry(server, client, func() bool { return true })
	return nil
}

func (r *Relay) carry(from, to net.Conn, passes func() bool) {
	type packet struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan packet, 256)
	go func() {
		defer to.Close()
		for p := range inFlight {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // the other direction sees a broken connection
		}
	}()
	defer close(inFlight)
	buffer := make([]byte, 256<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if r.budget.Load() > 0 && r.budget.Add(-int64(n)) <= 0 {
			r.Cut()
		} else if passes() {
			inFlight <- packet{append([]byte(nil), buffer[:n]...), time.Now().Add(time.Duration(r.delay.Load()))}
		}
	}
}
