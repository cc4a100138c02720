package fakemodel

import (
	"encoding/json"
	"hash/crc32"
	"net/http"
	"strings"
)

// Speech is what /audio/speech returns: four silent samples of 16 kHz mono WAV.
const Speech = "RIFF\x2c\x00\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00" +
	"data\x08\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"

// BagOfWords is the default embedding: texts are close when they share words.
// It is not normalised.
func BagOfWords(text string) []float32 {
	vector := make([]float32, 256)
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		vector[crc32.ChecksumIEEE([]byte(word))%uint32(len(vector))]++
	}
	return vector
}

// Embed replaces [BagOfWords].
func (s *Server) Embed(embed func(text string) []float32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.embed = embed
}

// Transcripts appends what the next recordings say. With none left, transcription is a 400.
func (s *Server) Transcripts(texts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.transcripts = append(s.transcripts, texts...)
}

func (s *Server) serveEmbeddings(w http.ResponseWriter, request Request) {
	var body struct{ Input []string }
	if err := json.Unmarshal(request.Body, &body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	embed := s.embed
	s.mu.Unlock()
	var data []object
	for i, text := range body.Input {
		data = append(data, object{"index": i, "embedding": embed(text)})
	}
	writeJSON(w, object{"data": data})
}

func (s *Server) serveTranscript(w http.ResponseWriter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.transcripts) == 0 {
		http.Error(w, "fakemodel: the transcripts have run out", http.StatusBadRequest)
		return
	}
	writeJSON(w, object{"text": s.transcripts[0]})
	s.transcripts = s.transcripts[1:]
}
