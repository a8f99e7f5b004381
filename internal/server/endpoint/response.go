package endpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"time"
)

// WriteJSON sends a value as the response.
func WriteJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only if the client has left
}

// A File is a response that is not JSON. It has either Content or a Path.
type File struct {
	Type    string
	Name    string // if it is to be downloaded
	Content []byte
	Path    string
	Policy  string // its Content-Security-Policy, if not the console's
}

// Send sends the file as the response.
func (f *File) Send(w http.ResponseWriter, r *http.Request) error {
	var content io.ReadSeeker = bytes.NewReader(f.Content)
	if f.Content == nil {
		opened, err := os.Open(f.Path)
		if errors.Is(err, fs.ErrNotExist) {
			return Errorf(http.StatusNotFound, "The file no longer exists. Load the page again.")
		}
		if err != nil {
			return err
		}
		defer opened.Close()
		content = opened
	}
	w.Header().Set("Content-Type", f.Type)
	if f.Policy != "" {
		w.Header().Set("Content-Security-Policy", f.Policy)
	}
	if f.Name != "" {
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": f.Name}))
	}
	http.ServeContent(w, r, "", time.Time{}, content)
	return nil
}
