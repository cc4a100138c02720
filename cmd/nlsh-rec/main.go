//go:build portaudio

// Command nlsh-rec writes the microphone's sound to stdout until it is stopped,
// as 16 kHz mono signed 16-bit little-endian samples.
//
// It is a program of its own because PortAudio needs cgo, slows every start,
// and stops a binary from loading where the library is missing. Build it with
//
//	go build -tags portaudio ./cmd/nlsh-rec
package main

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gordonklaus/portaudio"
	"golang.org/x/sys/unix"
)

const (
	sampleRate   = 16000
	frameSamples = 320 // 20 ms, so that little is in flight when nlsh stops us
)

func main() {
	device := flag.String("device", "", "record from the device whose `name` is or contains this")
	list := flag.Bool("list", false, "list the input devices")
	flag.Parse()

	stderr := silenceLibraries()
	if err := run(os.Stdout, *device, *list); err != nil {
		fmt.Fprintln(stderr, "nlsh-rec:", err)
		os.Exit(1)
	}
}

// silenceLibraries points descriptor 2, where ALSA and JACK complain of every
// device that they probe, at nothing. It returns the real stderr.
func silenceLibraries() io.Writer {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return os.Stderr
	}
	defer null.Close()
	saved, err := unix.Dup(unix.Stderr)
	if err != nil || unix.Dup2(int(null.Fd()), unix.Stderr) != nil {
		return os.Stderr
	}
	return os.NewFile(uintptr(saved), "stderr")
}

func run(out io.Writer, name string, list bool) error {
	if err := portaudio.Initialize(); err != nil {
		return err
	}
	defer portaudio.Terminate() //nolint:errcheck // the process is ending

	devices, err := portaudio.Devices()
	if err != nil {
		return err
	}
	devices = slices.DeleteFunc(slices.Clone(devices), func(d *portaudio.DeviceInfo) bool { return d.MaxInputChannels == 0 })
	if len(devices) == 0 {
		return errors.New("there is no input device")
	}
	if list {
		_, err := fmt.Fprintln(out, strings.Join(names(devices), "\n"))
		return err
	}
	device, err := choose(devices, name)
	if err != nil {
		return err
	}
	if err := record(out, device); err != nil {
		return fmt.Errorf("%s: %w", device.Name, err)
	}
	return nil
}

func names(devices []*portaudio.DeviceInfo) []string {
	all := make([]string, len(devices))
	for i, device := range devices {
		all[i] = device.Name
	}
	return all
}

func choose(devices []*portaudio.DeviceInfo, name string) (*portaudio.DeviceInfo, error) {
	if name == "" {
		return portaudio.DefaultInputDevice()
	}
	all := names(devices)
	i := slices.Index(all, name)
	if i < 0 {
		i = slices.IndexFunc(all, func(full string) bool { return strings.Contains(strings.ToLower(full), strings.ToLower(name)) })
	}
	if i < 0 {
		return nil, fmt.Errorf("no input device is called %q; there are %q", name, all)
	}
	return devices[i], nil
}

func record(out io.Writer, device *portaudio.DeviceInfo) error {
	frame := make([]int16, frameSamples)
	stream, err := portaudio.OpenStream(portaudio.StreamParameters{
		Input:           portaudio.StreamDeviceParameters{Device: device, Channels: 1, Latency: device.DefaultHighInputLatency},
		SampleRate:      sampleRate,
		FramesPerBuffer: frameSamples,
	}, frame)
	if err != nil {
		return err
	}
	defer stream.Close()
	if err := stream.Start(); err != nil {
		return err
	}
	for {
		// An overflow on a busy machine loses a few samples, which speech survives.
		if err := stream.Read(); err != nil && !errors.Is(err, portaudio.InputOverflowed) {
			return err
		}
		if err := binary.Write(out, binary.LittleEndian, frame); err != nil {
			return err
		}
	}
}
