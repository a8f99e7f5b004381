// Package curation keeps the collections that curators make. Each holds any number of jobs.
package curation

import (
	"context"
	"database/sql"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/search"
)

const maxDescription = 10_000 // letters

// Collections changes them. The search index lists them.
type Collections struct {
	db    *sql.DB
	index *search.Index
}

// NewCollections returns those in db.
func NewCollections(db *sql.DB, index *search.Index) *Collections { return &Collections{db, index} }

// A Request describes a collection. A change keeps what it leaves out.
type Request struct {
	Name        *string `json:"name,omitempty"`
	Description *string `json:"description,omitempty"`
}

func (in Request) applyTo(c *search.Collection) (err error) {
	if in.Name != nil {
		c.Name = *in.Name
	}
	if in.Description != nil {
		c.Description = strings.TrimSpace(*in.Description)
	}
	if utf8.RuneCountInString(c.Description) > maxDescription {
		return endpoint.Invalid("Shorten the description to %d letters.", maxDescription)
	}
	c.Name, err = endpoint.CleanName(c.Name)
	return err
}

// Create makes an empty collection.
func (s *Collections) Create(ctx context.Context, in Request) (*search.Collection, error) {
	c := &search.Collection{ID: database.NewID(), Created: time.Now().UTC(), IsNamed: true}
	if err := in.applyTo(c); err != nil {
		return nil, err
	}
	const insert = "INSERT INTO collections (id, name, description, created) VALUES (?, ?, ?, ?)"
	_, err := s.db.ExecContext(ctx, insert, c.ID, c.Name, c.Description, c.Created.Format(time.RFC3339Nano))
	return c, err
}

// Update changes a collection's name or description.
func (s *Collections) Update(ctx context.Context, ref endpoint.Ref, in Request) (*search.Collection, error) {
	c, err := s.get(ctx, ref)
	if err != nil {
		return nil, err
	}
	if err := in.applyTo(c); err != nil {
		return nil, err
	}
	_, err = s.db.ExecContext(ctx, "UPDATE collections SET name = ?, description = ? WHERE id = ?", c.Name, c.Description, c.ID)
	return c, err
}

// Delete removes a collection that holds no job.
func (s *Collections) Delete(ctx context.Context, ref endpoint.Ref) (*search.Collection, error) {
	c, err := s.get(ctx, ref)
	if err != nil {
		return nil, err
	}
	const ifEmpty = "DELETE FROM collections WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM jobs WHERE collection = ?1)"
	result, err := s.db.ExecContext(ctx, ifEmpty, c.ID)
	if err != nil {
		return nil, err
	}
	if deleted, _ := result.RowsAffected(); deleted == 0 { // the driver always knows
		return nil, endpoint.Errorf(http.StatusConflict, "The collection holds jobs. Move or delete them first.")
	}
	return c, nil
}

func (s *Collections) get(ctx context.Context, ref endpoint.Ref) (*search.Collection, error) {
	c, err := s.index.Collection(ctx, ref)
	if err == nil && !c.IsNamed {
		return nil, endpoint.Errorf(http.StatusConflict, "That is a job's own. Rename or delete the job instead.")
	}
	return c, err
}
