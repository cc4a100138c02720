package provider

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	embeddingBatch    = 64
	maxEmbeddingBytes = 6000 // of one text: under the 8,192 tokens of hosted models, whatever the script
)

type embeddingRequest struct {
	Model string   `json:"model"`
	Input []string `json:"input"`
}

// Embed returns a vector of length one for each text, from the endpoint's
// EmbeddingModel. Of a very long text only the head and the tail count.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if c.endpoint.EmbeddingModel == "" {
		return nil, failf(nil, "no embedding model is set for %s; set NLSH_EMBEDDING_MODEL, or run nlsh setup", c.endpoint.Name)
	}
	var vectors [][]float32
	for batch := range slices.Chunk(texts, embeddingBatch) {
		embedded, err := c.embedBatch(ctx, batch)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, embedded...)
	}
	for _, vector := range vectors {
		if len(vector) != len(vectors[0]) || !normalise(vector) {
			return nil, c.badEmbeddings()
		}
	}
	return vectors, nil
}

type embedding struct {
	Index     int
	Embedding []float32
}

func (c *Client) embedBatch(ctx context.Context, texts []string) ([][]float32, error) {
	request := embeddingRequest{Model: c.endpoint.EmbeddingModel}
	for _, text := range texts {
		request.Input = append(request.Input, cmp.Or(shorten(c.clean(text), maxEmbeddingBytes), "(empty)"))
	}
	var answer struct {
		Data  []embedding
		Usage struct {
			Tokens int `json:"prompt_tokens"`
			Cost   float64
		}
	}
	if err := c.post(ctx, call{path: "embeddings", model: request.Model}, request, decodeInto(&answer)); err != nil {
		return nil, err
	}
	c.count(Usage{InputTokens: answer.Usage.Tokens, Cost: answer.Usage.Cost})
	if len(answer.Data) != len(texts) {
		return nil, c.badEmbeddings()
	}
	slices.SortStableFunc(answer.Data, func(a, b embedding) int { return cmp.Compare(a.Index, b.Index) })
	vectors := make([][]float32, len(texts))
	for i, item := range answer.Data {
		vectors[i] = item.Embedding
	}
	return vectors, nil
}

func (c *Client) badEmbeddings() error {
	return failf(nil, "%s did not return a usable vector for each text; check that it is an embedding model", c.endpoint.EmbeddingModel)
}

// normalise scales vector to length one, and reports whether it has a direction.
func normalise(vector []float32) bool {
	var squares float64
	for _, x := range vector {
		squares += float64(x) * float64(x)
	}
	if squares == 0 {
		return false
	}
	length := math.Sqrt(squares)
	for i, x := range vector {
		vector[i] = float32(float64(x) / length)
	}
	return true
}
