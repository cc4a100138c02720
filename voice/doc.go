// Package voice records speech, readies its transcript for a shell, and reads
// text aloud.
//
// Sound comes from a recorder program, so the package needs no cgo. It is held
// in memory only, and a recording is returned only if someone spoke in it.
// Nothing here uses the network: the caller hands the WAV data to a transcriber,
// with [Hint] as its prompt, and passes the answer through [Normalize].
package voice
